# The built-in speech is generated from voices.npz: see docs/built-in-speech.md.
set(voicesDirectory ${PROJECT_BINARY_DIR}/share/sunder/voices)
set(lastVoiceFile ${voicesDirectory}/valid/synthetic-56.flac)

# A target in COMMAND is only an order dependency. The synthesizer's sources, not each relink, outdate the files.
file(GLOB synthesizerSources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/features/voices/*)
add_custom_command(OUTPUT ${lastVoiceFile}
    COMMAND sunder-cli voices synthesize ${CMAKE_CURRENT_SOURCE_DIR}/voices.npz -o ${voicesDirectory} --force --quiet
    DEPENDS voices.npz ${synthesizerSources}
    COMMENT "Synthesizing the built-in speech"
    VERBATIM)
add_custom_target(sunder_voices ALL DEPENDS ${lastVoiceFile})
add_dependencies(sunder sunder_voices)

install(DIRECTORY ${voicesDirectory} DESTINATION share/sunder COMPONENT Runtime)
