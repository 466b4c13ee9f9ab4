#pragma once

#include <QWidget>

#include <optional>
#include <string>
#include <vector>

class QLabel;
class QListWidget;

namespace sunder {

/// A check box for each method. Until the user changes one, the defaults for the corpus are checked.
class MethodList : public QWidget {
    Q_OBJECT

public:
    MethodList();

    [[nodiscard]] std::vector<std::string> listCheckedMethods() const;

    /// Keys that are not a method's are ignored.
    void setCheckedMethods(std::vector<std::string> keys);

    /// Without training audio, the methods that need it are unchecked and disabled until there is some again.
    void setTrainingAvailable(bool isAvailable);

private:
    void recordSelection();
    void updateItems();

    QListWidget* list_ = nullptr;
    QLabel* disabledReason_;
    std::optional<std::vector<std::string>> selectedKeys_; ///< includes disabled methods; nullopt selects the defaults
    bool isTrainingAvailable_ = true;
};

} // namespace sunder
