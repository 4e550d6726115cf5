cmake_minimum_required(VERSION 3.22)
project(face_tracking_ros)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_packages builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package IN LISTS message_packages)
  find_package(${package} REQUIRED)
endforeach()
include(cmake/drop_missing_includes.cmake)

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})
drop_missing_includes()
include(cmake/tf2_msgs_fallback.cmake)

# pip installs the Python code itself, and wants only the generated messages from here.
option(MESSAGES_ONLY "Build the messages and nothing else" OFF)
if(NOT MESSAGES_ONLY)
  include(cmake/install_python.cmake)
  install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

  if(BUILD_TESTING)
    find_package(ament_cmake_pytest REQUIRED)
    ament_add_pytest_test(tests test TIMEOUT 1200 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
