find_package(QCustomPlotQt6 REQUIRED)

sunder_add_library(sunder_widgets .)
set_target_properties(sunder_widgets PROPERTIES AUTOMOC ON)
target_compile_definitions(sunder_widgets PUBLIC QCUSTOMPLOT_USE_LIBRARY)
target_link_libraries(sunder_widgets PUBLIC sunder_features Qt6::Widgets Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_precompile_headers(sunder_widgets PRIVATE <QtWidgets> <qcustomplot.h> ${SUNDER_COMMON_HEADERS})
