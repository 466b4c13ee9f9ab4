block(PROPAGATE SUNDER_DEPENDENCIES_FOUND Sunder_NOT_FOUND_MESSAGE)
    set(CMAKE_FIND_PACKAGE_NAME Sunder)
    include(dependencies.cmake)
endblock()
if(NOT SUNDER_DEPENDENCIES_FOUND)
    message(FATAL_ERROR "${Sunder_NOT_FOUND_MESSAGE} Run scripts/install-dependencies.")
endif()

# Header-only libraries that no installed header includes.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
set(privateHeaders $<BUILD_LOCAL_INTERFACE:Boost::headers> $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>)

# These are loaded on first use (io/lazy_library.h), so the build needs only their headers.
pkg_check_modules(SUNDER_LAZY REQUIRED matio libavformat libavcodec libavutil libswresample)
find_library(SUNDER_MATIO_LIBRARY matio REQUIRED)
file(REAL_PATH ${SUNDER_MATIO_LIBRARY} matio)
string(REGEX MATCH "libmatio\\.so\\.[0-9]+" matioSoname ${matio})
set(SUNDER_MATIO_SONAME ${matioSoname} PARENT_SCOPE)

# A project that embeds Sunder without a build type still gets optimized code, and so do the sanitizers.
set(isOptimized $<OR:$<CONFIG:Release,Sanitize>,$<STREQUAL:$<CONFIG>,>>)
add_compile_options(-fno-math-errno $<${isOptimized}:-O2>)

# GCC shares a precompiled header only among targets that define all of its macros, so its own target defines none.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(sunder_core_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(sunder_core_headers PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)
target_precompile_headers(sunder_core_headers PRIVATE ${SUNDER_COMMON_HEADERS} <nlohmann/json.hpp>)

sunder_add_library(sunder_engine base dsp nmf model methods separation)
target_compile_features(sunder_engine PUBLIC cxx_std_23)
target_include_directories(sunder_engine PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(sunder_engine PUBLIC Eigen3::Eigen PRIVATE hwy::hwy TBB::tbb PkgConfig::SUNDER_FFT ${privateHeaders})
target_compile_definitions(sunder_engine PRIVATE SUNDER_VERSION="${PROJECT_VERSION}")
target_precompile_headers(sunder_engine REUSE_FROM sunder_core_headers)

# Highway includes each of these sources once for each instruction set.
file(GLOB kernels CONFIGURE_DEPENDS nmf/kernels/*.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS $<${isOptimized}:-O3> COMPILE_DEFINITIONS HWY_DISABLED_TARGETS=HWY_SSSE3)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
    # These checks force the kernels' accumulators out of registers, which makes training five times slower.
    # AddressSanitizer still checks every load and store of the buffers.
    set_property(SOURCE ${kernels} APPEND PROPERTY COMPILE_OPTIONS
        -fno-sanitize-address-use-after-scope -fno-sanitize=alignment,bounds,null,object-size,pointer-overflow)
endif()
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    # TBB's inline code causes false reports, and suppressing those would hide real races in the loop bodies.
    set_source_files_properties(base/parallel.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
        COMPILE_OPTIONS "-fno-sanitize=thread;-DSUNDER_THREAD_SANITIZER")
    option(SUNDER_TSAN_KERNELS "Instrument the kernels too, with which the corpus tests exceed their timeout" OFF)
    if(NOT SUNDER_TSAN_KERNELS)
        set_property(SOURCE ${kernels} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
    endif()
endif()

sunder_add_library(sunder_io io audio)
target_link_libraries(sunder_io PUBLIC sunder_engine PRIVATE OpenSSL::Crypto PkgConfig::SUNDER_IO ${privateHeaders})
target_compile_definitions(sunder_io PRIVATE SUNDER_MATIO_SONAME="${matioSoname}")
target_precompile_headers(sunder_io REUSE_FROM sunder_core_headers)
set_source_files_properties(io/built_in_model.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
    OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/resources/models/universal.npz) # it embeds the file

sunder_add_library(sunder_workflow statistics metrics dataset external pipeline batch)
target_link_libraries(sunder_workflow PUBLIC sunder_io PRIVATE PkgConfig::SUNDER_FFT PkgConfig::SUNDER_IO ${privateHeaders})
target_precompile_headers(sunder_workflow REUSE_FROM sunder_core_headers)

add_library(sunder_core INTERFACE)
add_library(Sunder::core ALIAS sunder_core)
target_link_libraries(sunder_core INTERFACE sunder_workflow)

if(SUNDER_BUILD_APPS)
    find_package(yaml-cpp REQUIRED)
    find_library(SUNDER_CSV_LIBRARY csv REQUIRED)
    pkg_check_modules(SUNDER_TEXT REQUIRED IMPORTED_TARGET libcmark icu-i18n icu-uc)
    sunder_add_library(sunder_features features)
    # As one translation unit, this largest target would leave the other cores idle.
    set_target_properties(sunder_features PROPERTIES UNITY_BUILD_BATCH_SIZE 40)
    target_link_libraries(sunder_features
        PUBLIC Sunder::core nlohmann_json::nlohmann_json
        PRIVATE Boost::headers OpenSSL::Crypto yaml-cpp ${SUNDER_CSV_LIBRARY} PkgConfig::SUNDER_TEXT)
    target_precompile_headers(sunder_features REUSE_FROM sunder_core_headers)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(install.cmake)
endif()
