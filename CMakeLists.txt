cmake_minimum_required(VERSION 4.4)
project(Sunder VERSION 0.2.0 DESCRIPTION "Separates speech from noise with discriminative NMF" LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "Sunder needs GCC 16 or later, not ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
                        "Name it in CXX and configure an empty build directory.")
endif()

# A project that embeds Sunder gets Sunder::core alone, and so needs neither Qt nor the features' libraries.
option(SUNDER_BUILD_APPS "Build the window and the command line" ${PROJECT_IS_TOP_LEVEL})
option(SUNDER_BUILD_TESTS "Build the tests and benchmarks (needs SUNDER_BUILD_APPS)" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # clang-tidy cannot read GCC's module flags
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    find_program(SUNDER_CCACHE ccache)
    if(SUNDER_CCACHE)
        # Without this sloppiness ccache skips every source that uses a precompiled header.
        set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${SUNDER_CCACHE})
    endif()
endif()

include(GNUInstallDirs)
include(scripts/cmake/targets.cmake)
find_package(PkgConfig REQUIRED)

add_subdirectory(core)

if(SUNDER_BUILD_APPS)
    # Only Sunder::core is compute-bound. A higher level for the rest lengthens the build and gains no speed.
    add_compile_options($<$<CONFIG:Release>:-O1>)
    # Qt's `emit` macro breaks the standard library's parallel headers: write Q_EMIT.
    add_compile_definitions(QT_NO_EMIT)
    # moc needs no library headers, and parsing them takes nearly all of its time.
    set(CMAKE_AUTOMOC_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR})
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
    add_subdirectory(widgets)
    add_subdirectory(app)
    add_subdirectory(resources)
    if(SUNDER_BUILD_TESTS)
        enable_testing()
        find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
        # Qt adds each target's directories as macros, which would prevent sharing a precompiled header.
        set_property(TARGET Qt6::Test PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)
        add_subdirectory(tests)
        add_subdirectory(bench)
    endif()
endif()
