# Installs Sunder::core and its public headers. A public header includes only other headers of this list.
set(publicHeaders
    base/error.h base/matrix.h base/parallel.h base/task_context.h base/time_range.h base/version.h
    dsp/stft.h dsp/stft_config.h
    nmf/factorization.h nmf/history.h nmf/options.h
    model/attenuation_limit.h model/basis_layout.h model/config.h model/mask_estimator.h model/method.h model/model.h
    model/parameters.h model/presets.h model/settings.h model/trainer.h
    separation/constraints.h separation/stream_options.h
    io/built_in_model.h io/files.h io/mat_file.h io/model_file.h
    audio/audio.h audio/audio_file.h audio/audio_file_ref.h audio/loudness.h audio/metadata.h audio/reader.h
    audio/resample.h audio/writer.h
    statistics/statistics.h
    metrics/pesq.h metrics/score_files.h metrics/scores.h
    dataset/built_in_speech.h dataset/clip.h dataset/mixture.h
    external/external_system.h external/system_runner.h
    pipeline/cache.h pipeline/inputs.h pipeline/model_cache.h pipeline/pipeline.h pipeline/separation.h
    pipeline/snapshot.h pipeline/tuning.h
    batch/batch.h batch/separator.h batch/stem_files.h)
target_sources(sunder_core INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES ${publicHeaders})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Development)
foreach(layer engine io workflow core)
    set_target_properties(sunder_${layer} PROPERTIES EXPORT_NAME ${layer})
endforeach()
install(TARGETS sunder_engine sunder_io sunder_workflow sunder_core EXPORT SunderTargets
    FILE_SET HEADERS DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sunder)

include(CMakePackageConfigHelpers)
set(configDirectory ${CMAKE_INSTALL_LIBDIR}/cmake/Sunder)
write_basic_package_version_file(SunderConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT SunderTargets NAMESPACE Sunder:: DESTINATION ${configDirectory})
install(FILES SunderConfig.cmake dependencies.cmake ${CMAKE_CURRENT_BINARY_DIR}/SunderConfigVersion.cmake
    DESTINATION ${configDirectory})
