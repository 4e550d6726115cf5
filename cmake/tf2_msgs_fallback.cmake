# There is no tf2_msgs wheel, so generate TFMessage when the real package is absent.
# An isolated pip build cannot see the target environment, so it always does.
find_package(tf2_msgs QUIET)
if(NOT tf2_msgs_FOUND)
  message(STATUS "tf2_msgs not found: building the fallback")
  set(stage "${CMAKE_CURRENT_BINARY_DIR}/tf2_msgs_stage")
  include(ExternalProject)
  ExternalProject_Add(tf2_msgs_fallback
    SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/tf2_msgs"
    CMAKE_CACHE_ARGS
      "-DCMAKE_INSTALL_PREFIX:PATH=${stage}"
      "-DCMAKE_BUILD_TYPE:STRING=${CMAKE_BUILD_TYPE}"
      "-DCMAKE_PREFIX_PATH:STRING=${CMAKE_PREFIX_PATH}"
      "-DPython3_EXECUTABLE:FILEPATH=${Python3_EXECUTABLE}"
      -DBUILD_TESTING:BOOL=OFF
      -DPYTHON_INSTALL_DIR:STRING=python)
  # Run-time files only: a later build must not mistake this copy for the real one.
  install(DIRECTORY "${stage}/lib/" DESTINATION lib)
  install(DIRECTORY "${stage}/python/tf2_msgs" DESTINATION "${PYTHON_INSTALL_DIR}")
endif()
