# Each *_test.cpp holds one Qt Test class, which CTest runs in its own process: see support/test_registry.h.
set(CMAKE_AUTOMOC ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

sunder_add_library(sunder_test_support support)
target_link_libraries(sunder_test_support PUBLIC Qt6::Test sunder_features)
target_precompile_headers(sunder_test_support PRIVATE <QTest> <QtCore> ${SUNDER_COMMON_HEADERS} <nlohmann/json.hpp>)

sunder_add_library(sunder_app_test_support app/support)
target_link_libraries(sunder_app_test_support PUBLIC sunder_test_support sunder_shell)
target_precompile_headers(sunder_app_test_support PRIVATE <QTest> <QtWidgets> <qcustomplot.h> ${SUNDER_COMMON_HEADERS})

# sunder_add_test_program(PROGRAM MAIN SUPPORT_LIBRARY TEST_SOURCE...)
function(sunder_add_test_program program main support)
    add_executable(${program} ${main} ${ARGN})
    set_target_properties(${program} PROPERTIES UNITY_BUILD ${SUNDER_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 16)
    target_link_libraries(${program} PRIVATE ${support})
    target_precompile_headers(${program} REUSE_FROM ${support})
    foreach(source IN LISTS ARGN)
        cmake_path(GET source STEM name)
        add_test(NAME ${name} COMMAND ${program} ${name})
        # A test uses neither the user's display and speakers nor their settings.
        set(home ${CMAKE_CURRENT_BINARY_DIR}/homes/${name})
        set_property(TEST ${name} PROPERTY ENVIRONMENT QT_QPA_PLATFORM=offscreen PULSE_SERVER=unix:${home}/no-server
            XDG_CACHE_HOME=${home}/cache XDG_CONFIG_HOME=${home}/config XDG_DATA_HOME=${home}/data)
        set_property(TEST ${name} PROPERTY TIMEOUT ${SUNDER_TEST_TIMEOUT})
    endforeach()
endfunction()
set(SUNDER_TEST_TIMEOUT 900 CACHE STRING "Seconds after which a test fails")

file(GLOB_RECURSE coreTests CONFIGURE_DEPENDS core/*_test.cpp app/cli/*_test.cpp)
file(GLOB_RECURSE appTests CONFIGURE_DEPENDS app/*_test.cpp widgets/*_test.cpp)
list(REMOVE_ITEM appTests ${coreTests})
# These replace functions of the C and C++ libraries for their whole program.
set(interposingTests ${CMAKE_CURRENT_SOURCE_DIR}/core/io/commit_test.cpp ${CMAKE_CURRENT_SOURCE_DIR}/core/threads_test.cpp)
list(REMOVE_ITEM coreTests ${interposingTests})

sunder_add_test_program(core_tests core/main.cpp sunder_test_support ${coreTests})
sunder_add_test_program(interposing_tests core/main.cpp sunder_test_support ${interposingTests})
sunder_add_test_program(app_tests app/main.cpp sunder_app_test_support ${appTests})

find_package(hwy CONFIG REQUIRED)
find_package(yaml-cpp REQUIRED)
target_link_libraries(core_tests PRIVATE hwy::hwy yaml-cpp)
add_dependencies(core_tests sunder-cli)
add_dependencies(core_tests sunder_voices)
add_dependencies(app_tests sunder sunder-cli)
