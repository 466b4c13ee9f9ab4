# The libraries that a program needs to link Sunder::core. The build reads this file, and so does find_package(Sunder),
# where a missing library makes find_dependency() return with Sunder_FOUND set to false.
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
find_dependency(Eigen3 3.4 NO_MODULE)
find_dependency(hwy CONFIG)
find_dependency(TBB)
find_dependency(OpenSSL COMPONENTS Crypto)

foreach(sunderModules IN ITEMS "FFT;kissfft-float" "IO;sndfile;flac;ogg;vorbis;opus;soxr;libzip;libebur128")
    list(POP_FRONT sunderModules sunderGroup)
    pkg_check_modules(SUNDER_${sunderGroup} QUIET IMPORTED_TARGET ${sunderModules})
    if(NOT SUNDER_${sunderGroup}_FOUND)
        set(Sunder_NOT_FOUND_MESSAGE "pkg-config does not find all of these libraries: ${sunderModules}")
        return()
    endif()
endforeach()
set(SUNDER_DEPENDENCIES_FOUND TRUE)
