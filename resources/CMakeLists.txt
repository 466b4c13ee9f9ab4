# The programs look for their data in ../share/sunder, so a build directory has the layout of an installation.
set(SUNDER_DEMO_SPEECH_DIR /usr/share/pocketsphinx/test/data/librivox
    CACHE PATH "The LibriVox excerpts of Debian's pocketsphinx-testdata")
file(GLOB demoSpeech ${SUNDER_DEMO_SPEECH_DIR}/*.wav)
if(NOT demoSpeech)
    message(FATAL_ERROR "No demo speech in ${SUNDER_DEMO_SPEECH_DIR}: install pocketsphinx-testdata.")
endif()
file(COPY ${demoSpeech} DESTINATION ${PROJECT_BINARY_DIR}/share/sunder/demo)

# A link, so that an edited page needs no rebuild. The installation copies the pages.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs ${PROJECT_BINARY_DIR}/share/sunder/manual SYMBOLIC COPY_ON_ERROR)

# The library embeds the built-in model. This copy is for `sunder-cli info`, NumPy and other readers of model files.
configure_file(models/universal.npz ${PROJECT_BINARY_DIR}/share/sunder/models/universal.npz COPYONLY)
install(FILES models/universal.npz DESTINATION share/sunder/models COMPONENT Runtime)

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
    cmake_path(GET part PARENT_PATH directory)
    add_subdirectory(${directory})
endforeach()
