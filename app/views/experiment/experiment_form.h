#pragma once

#include "core/features/experiment/plan.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QSpinBox;
class QVBoxLayout;

namespace sunder {

class CorpusForm;
class MethodList;
class ParameterControl;
class SystemList;

/// The controls for an experiment's options. Their object names start with "experiment.".
class ExperimentForm : public QWidget {
    Q_OBJECT

public:
    explicit ExperimentForm(QWidget* parent = nullptr);

    /// Throws an Error that names the field that is empty or cannot be parsed.
    [[nodiscard]] ExperimentOptions options() const;
    [[nodiscard]] std::filesystem::path outputDirectory() const;

    /// `options` come from a file, so their commands do not count as typed.
    void setOptions(const ExperimentOptions& options, const std::filesystem::path& outputDirectory);

    /// False while the PESQ field holds the command of setOptions(), or an edited form of it.
    [[nodiscard]] bool isPesqCommandTyped() const { return isPesqCommandTyped_; }

    [[nodiscard]] CorpusForm& getCorpusForm() const { return *corpusForm_; }
    [[nodiscard]] SystemList& getSystemList() const { return *systemList_; }

private:
    void addProtocolControls(QVBoxLayout& layout);
    void addModelControls(QVBoxLayout& layout);
    void addPesqControls(QVBoxLayout& layout);
    void setProtocol(const ExperimentOptions& options);
    void adaptToCorpus();

    CorpusForm* corpusForm_;
    MethodList* methodList_;
    SystemList* systemList_;
    QLineEdit* output_ = nullptr;
    QLineEdit* additionalMethods_ = nullptr;
    QLineEdit* snrs_ = nullptr;
    QLineEdit* validationSnr_ = nullptr;
    QLineEdit* baseline_ = nullptr;
    QSpinBox* repeats_ = nullptr;
    QComboBox* tuningMetric_ = nullptr;
    QLineEdit* pesqCommand_ = nullptr;
    QLineEdit* pesqVariants_ = nullptr;
    std::vector<ParameterControl*> controls_;

    Settings settings_;
    /// From the last setOptions(). It determines the order in the tables, so a loaded experiment is still identical
    /// when it is run again.
    std::vector<std::string> methodOrder_;
    QString suggestedOutput_; ///< follows the corpus until the user enters another directory
    bool isPesqCommandTyped_ = true;
};

} // namespace sunder
