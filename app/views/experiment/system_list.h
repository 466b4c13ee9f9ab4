#pragma once

#include "core/external/external_system.h"

#include <QWidget>

#include <vector>

class QListWidget;
class QPushButton;

namespace sunder {

/// The external systems of the experiment form, each with a check box.
class SystemList : public QWidget {
    Q_OBJECT

public:
    SystemList();

    [[nodiscard]] std::vector<ExternalSystem> listCheckedSystems() const;

    /// Replaces the list by `systems`, checked, followed by the offered ones.
    void setSystems(const std::vector<ExternalSystem>& systems);

    /// Lists `systems` unchecked, unless their names are in use. Earlier offers that are still unchecked are removed.
    void offerSystems(std::vector<ExternalSystem> systems);

    /// Whether a listed system with this `command` came from offerSystems().
    [[nodiscard]] bool isOfferedCommand(const std::string& command) const;

Q_SIGNALS:
    /// The user entered `system` in the dialog.
    void systemEntered(const sunder::ExternalSystem& system);

private:
    struct Entry {
        ExternalSystem system;
        bool isOffered = false;
    };

    void appendEntry(Entry entry);
    void removeEntry(int row);
    void promptForSystem();
    void updateControls();
    [[nodiscard]] QStringList listNames() const;

    QListWidget* list_ = nullptr;
    QPushButton* removeButton_ = nullptr;
    std::vector<Entry> entries_; ///< by row
    std::vector<ExternalSystem> offeredSystems_;
};

} // namespace sunder
