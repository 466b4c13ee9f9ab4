option(SUNDER_UNITY_BUILD "Compile the sources of each target together" ON)
if(SUNDER_UNITY_BUILD)
    # GCC mistakes a source that a unity source includes for a header, and warns of its types with internal linkage.
    add_compile_options(-Wno-subobject-linkage)
    # In units of this size, GCC's default of 128 MB spends a twentieth of the time on garbage collection.
    add_compile_options(--param=ggc-min-heapsize=1500000)
endif()

# sunder_add_sources(TARGET DIRECTORY...)
#
# Adds the sources and headers in and below each directory. In a unity build they form one translation unit, so that the
# templates of Eigen, Qt, std::format and nlohmann::json are instantiated once for all of them.
function(sunder_add_sources target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${SUNDER_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
    foreach(directory IN LISTS ARGN)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp ${directory}/*.h)
        # A program lists its own main.cpp.
        list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
        target_sources(${target} PRIVATE ${sources})
    endforeach()
endfunction()

# sunder_add_library(TARGET DIRECTORY...)
function(sunder_add_library target)
    add_library(${target} STATIC)
    sunder_add_sources(${target} ${ARGN})
endfunction()

set(SUNDER_COMMON_HEADERS <Eigen/Core> <algorithm> <expected> <filesystem> <format> <functional> <map> <memory> <mutex>
    <ranges> <stop_token>)
