# CLI11 is header-only, and one translation unit compiles it once.
find_package(CLI11 2.1 REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
add_executable(sunder-cli cli/main.cpp)
sunder_add_sources(sunder-cli cli)
target_link_libraries(sunder-cli PRIVATE sunder_features Boost::headers CLI11::CLI11)

set(CMAKE_AUTOMOC ON)

pkg_check_modules(SUNDER_PULSE REQUIRED IMPORTED_TARGET libpulse)
sunder_add_library(sunder_session audio session)
target_link_libraries(sunder_session PUBLIC sunder_features Qt6::Gui PRIVATE PkgConfig::SUNDER_PULSE)

sunder_add_library(sunder_views views)
target_link_libraries(sunder_views PUBLIC sunder_session sunder_widgets)
target_precompile_headers(sunder_views REUSE_FROM sunder_widgets)

# The main window without main(), so that tests and benchmarks drive the real one.
sunder_add_library(sunder_shell shell)
target_link_libraries(sunder_shell PUBLIC sunder_views PRIVATE CLI11::CLI11)
target_precompile_headers(sunder_shell REUSE_FROM sunder_widgets)

add_executable(sunder shell/main.cpp)
set_target_properties(sunder PROPERTIES AUTOMOC OFF)
target_link_libraries(sunder PRIVATE sunder_shell)
target_precompile_headers(sunder REUSE_FROM sunder_widgets)
