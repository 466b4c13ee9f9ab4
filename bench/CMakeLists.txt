# Each source is one program, and bench/run runs those named *_bench. Those named window_* link the main window.
find_package(hwy CONFIG REQUIRED)
sunder_add_library(sunder_bench_support support)
target_link_libraries(sunder_bench_support PUBLIC sunder_features hwy::hwy)
target_precompile_headers(sunder_bench_support PRIVATE ${SUNDER_COMMON_HEADERS} <print>)
# GCC shares a precompiled header between a library and a program only if both have this option.
target_compile_options(sunder_bench_support PUBLIC -fPIC)
# The peak is measured with the kernels' options.
set_source_files_properties(support/peak_flops.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> COMPILE_DEFINITIONS HWY_DISABLED_TARGETS=HWY_SSSE3)

file(GLOB benchmarks CONFIGURE_DEPENDS *.cpp)
foreach(benchmark IN LISTS benchmarks)
    cmake_path(GET benchmark STEM name)
    add_executable(${name} ${benchmark})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
    target_link_libraries(${name} PRIVATE sunder_bench_support)
    if(name MATCHES "^window_")
        target_link_libraries(${name} PRIVATE sunder_app_test_support)
        target_precompile_headers(${name} REUSE_FROM sunder_app_test_support)
    else()
        target_precompile_headers(${name} REUSE_FROM sunder_bench_support)
    endif()
endforeach()
