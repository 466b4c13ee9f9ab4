#pragma once

#include "app/session/application_context.h"
#include "widgets/controls/audio_file_picker.h"

#include <QScrollArea>

class QFormLayout;

namespace sunder {

class CollapsibleSection;
class SettingsPanel;

/// Edits the document's inputs and settings.
class SidePanel : public QScrollArea {
    Q_OBJECT

public:
    explicit SidePanel(ApplicationContext& appContext);

private:
    using Role = InputEditor::Role;

    struct Row {
        QFormLayout* form = nullptr;
        AudioFilePicker* picker = nullptr;
    };

    QWidget* makeTrainingRows();
    QWidget* makeMixtureRows();
    QWidget* makeAdvancedRows();
    void addFilePicker(QFormLayout* form, Role role, const QString& label, const QString& name, ColorRole colorRole);
    void refresh();

    ApplicationContext& appContext_;
    std::map<Role, Row> rows_;
    CollapsibleSection* advancedSection_;
    SettingsPanel* settings_;
    QAction* usePausesAction_ = nullptr;
};

} // namespace sunder
