# What pip would do for the Python package, for a colcon workspace.

# Not ament_python_install_package(): rosidl has already called it for this name.
# This runs after rosidl_generate_interfaces(), so that our __init__.py wins.
set(package_dir "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}")
install(DIRECTORY src/${PROJECT_NAME}/ DESTINATION "${package_dir}" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY msg/ DESTINATION "${package_dir}/definitions")
install(DIRECTORY config/ DESTINATION "${package_dir}/config")

# The built-in estimators are found by entry point, like anyone else's.
file(STRINGS pyproject.toml estimators REGEX "= \"${PROJECT_NAME}\\.estimators\\.")
list(JOIN estimators "\n" estimators)
string(REPLACE "\"" "" estimators "${estimators}")
set(metadata "${CMAKE_CURRENT_BINARY_DIR}/${PROJECT_NAME}_estimators-0.dist-info")
file(WRITE "${metadata}/entry_points.txt" "[${PROJECT_NAME}.estimators]\n${estimators}\n")
file(WRITE "${metadata}/METADATA"
  "Metadata-Version: 2.1\nName: ${PROJECT_NAME}_estimators\nVersion: 0\n")
install(DIRECTORY "${metadata}" DESTINATION "${PYTHON_INSTALL_DIR}")

# It starts the Python that built it, which may be a virtual environment's.
configure_file(cmake/face-tracking.in face-tracking @ONLY)
foreach(folder bin lib/${PROJECT_NAME})
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/face-tracking" DESTINATION ${folder})
endforeach()
