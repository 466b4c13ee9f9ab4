#include "app/views/common/system_dialogs.h"

#include "core/base/error.h"
#include "core/external/command_line.h"
#include "core/io/escaping.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QSpinBox>

namespace sunder {
namespace {

QLabel* makeWrappedPlainLabel(const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setMinimumWidth(1); // a long path must not widen the dialog
    return label;
}

class SystemDialog : public QDialog {
public:
    SystemDialog(QWidget& parent, QStringList usedNames) : QDialog(&parent), usedNames_(std::move(usedNames)) {
        setObjectName("systemDialog");
        setWindowTitle(tr("Add a system"));
        setAttribute(Qt::WA_DeleteOnClose);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        addButton_ = buttons->addButton(tr("&Add"), QDialogButtonBox::AcceptRole);
        errorLabel_->setObjectName("system.error");
        QFont errorFont = errorLabel_->font();
        errorFont.setBold(true);
        errorLabel_->setFont(errorFont);
        auto* layout = new QVBoxLayout(this);
        addFields();
        layout->addLayout(form_);
        layout->addWidget(errorLabel_, 1);
        layout->addWidget(buttons);
        addButton_->setDefault(true);
        resize(680, 300);

        connect(buttons, &QDialogButtonBox::accepted, this, &SystemDialog::acceptIfAvailable);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(kindSelector_, &QComboBox::currentIndexChanged, this, &SystemDialog::showKind);
        connect(sourceEdit_, &QLineEdit::textChanged, this, &SystemDialog::validateFields);
        connect(nameEdit_, &QLineEdit::textChanged, this, &SystemDialog::validateFields);
        showKind();
        sourceEdit_->setFocus();
    }

    [[nodiscard]] ExternalSystem makeSystem() const {
        const QString name = nameEdit_->text().trimmed();
        ExternalSystem system{.name = (name.isEmpty() ? suggestName() : name).toStdString()};
        if (getKind() == Kind::Command) {
            system.command = sourceEdit_->text().trimmed().toStdString();
            system.timeoutSeconds = timeoutBox_->value();
        } else {
            system.path = getSourcePath();
        }
        return system;
    }

private:
    enum class Kind { Command, File, Directory };

    void addFields() {
        kindSelector_->setObjectName("system.kind");
        kindSelector_->addItems({tr("A command"), tr("A processed file"), tr("A directory of processed files")});
        form_->addRow(tr("&Kind"), kindSelector_);

        sourceEdit_->setObjectName("system.source");
        auto* browseButton = new QPushButton(tr("&Browse…"));
        browseButton->setAutoDefault(false);
        connect(browseButton, &QPushButton::clicked, this, &SystemDialog::browseForSource);
        auto* row = new QHBoxLayout;
        row->addWidget(sourceEdit_);
        row->addWidget(browseButton);
        sourceLabel_->setBuddy(sourceEdit_);
        form_->addRow(sourceLabel_, row);
        form_->addRow(QString(), helpLabel_);

        nameEdit_->setObjectName("system.name");
        form_->addRow(tr("&Name"), nameEdit_);

        constexpr int maxTimeoutSeconds = 86'400;
        timeoutBox_->setObjectName("system.timeout");
        timeoutBox_->setRange(1, maxTimeoutSeconds);
        timeoutBox_->setValue(ExternalSystem::defaultTimeoutSeconds);
        timeoutBox_->setSuffix(tr(" s"));
        form_->addRow(tr("&Timeout"), timeoutBox_);
        kindSelector_->setAccessibleName(tr("Kind of system"));
        nameEdit_->setAccessibleName(tr("Name"));
        timeoutBox_->setAccessibleName(tr("Timeout for each run"));
    }

    [[nodiscard]] Kind getKind() const { return static_cast<Kind>(kindSelector_->currentIndex()); }

    [[nodiscard]] std::filesystem::path getSourcePath() const {
        const std::string text = sourceEdit_->text().trimmed().toStdString();
        return text.empty() ? std::filesystem::path() : toNormalAbsolutePath(expandHomeDirectory(text));
    }

    /// The stem of the path or of the command's program, with a number if that is used.
    [[nodiscard]] QString suggestName() const {
        const std::filesystem::path source =
            getKind() == Kind::Command ? toPath(QProcess::splitCommand(sourceEdit_->text().replace('\'', '"')).value(0))
                                       : getSourcePath();
        const QString stem = formatPath(source.stem());
        QString name = stem;
        for (int suffixNumber = 2; usedNames_.contains(name, Qt::CaseInsensitive); ++suffixNumber) {
            name = stem + '-' + QString::number(suffixNumber);
        }
        return name;
    }

    void showKind() {
        const int index = kindSelector_->currentIndex();
        sourceLabel_->setText(QStringList{tr("C&ommand"), tr("&File"), tr("&Directory")}.at(index));
        sourceEdit_->setAccessibleName(sourceLabel_->text().remove('&'));
        sourceEdit_->setPlaceholderText(getKind() == Kind::Command ? "ffmpeg -i {input} -af afftdn {output}" : "");
        helpLabel_->setText(
            QStringList{tr("{input} is the mixture as a WAV file, and {output} is the WAV file that the command must "
                           "write. No shell runs it, so there are no pipes, variables or wildcards."),
                        tr("The system's output for the whole mixture. It is resampled and aligned."),
                        tr("Each mixture is matched to the file with the same name, which is resampled and aligned.")}
                .at(index));
        timeoutBox_->setEnabled(getKind() == Kind::Command);
        validateFields();
    }

    void browseForSource() {
        const auto path = getKind() == Kind::Directory ? promptForDirectory(this, tr("The system's output directory"))
                          : getKind() == Kind::File
                              ? promptForFile(this, tr("The system's output"), makeAudioFileFilter())
                              : promptForFile(this, tr("The system's program"), tr("All files (*)"));
        if (path) {
            sourceEdit_->setText(getKind() == Kind::Command
                                     ? toQString(quoteShellArgument(path->string())) + " {input} {output}"
                                     : formatPath(*path));
        }
    }

    /// Accesses no file, since it runs on each key press.
    void validateFields() {
        nameEdit_->setPlaceholderText(suggestName());
        const bool hasSource = !sourceEdit_->text().trimmed().isEmpty();
        QString message;
        if (usedNames_.contains(nameEdit_->text().trimmed(), Qt::CaseInsensitive)) {
            message = tr("The name “%1” is already used.").arg(nameEdit_->text().trimmed());
        } else if (hasSource) {
            try {
                validate(makeSystem());
            } catch (const Error& error) {
                message = toQString(error.what());
            }
        }
        errorLabel_->setText(message);
        addButton_->setEnabled(hasSource && message.isEmpty());
    }

    void acceptIfAvailable() {
        try {
            requireAvailableSystem(makeSystem());
        } catch (const Error& error) {
            errorLabel_->setText(toQString(error.what()));
            return;
        }
        accept();
    }

    QStringList usedNames_;
    QFormLayout* form_ = new QFormLayout;
    QComboBox* kindSelector_ = new QComboBox;
    QLabel* sourceLabel_ = new QLabel;
    QLineEdit* sourceEdit_ = new QLineEdit;
    QLabel* helpLabel_ = makeNote();
    QLineEdit* nameEdit_ = new QLineEdit;
    QSpinBox* timeoutBox_ = new QSpinBox;
    QLabel* errorLabel_ = makeWrappedPlainLabel({});
    QPushButton* addButton_ = nullptr;
};

/// Replaces line breaks, bidirectional overrides and other invisible characters by their code points, since they could
/// hide or reorder a part of the command.
QString escapeInvisibleCharacters(const QString& command) {
    QString text;
    for (const char32_t codePoint : command.toUcs4()) {
        const bool isVisible = codePoint == ' ' || (QChar::isPrint(codePoint) && !QChar::isSpace(codePoint));
        text += isVisible
                    ? QString::fromUcs4(&codePoint, 1)
                    : "<U+" + QString::number(static_cast<uint>(codePoint), 16).toUpper().rightJustified(4, '0') + '>';
    }
    return text;
}

} // namespace

void showSystemDialog(QWidget& parent, const QStringList& usedNames, std::function<void(ExternalSystem)> onAccepted) {
    auto* dialog = new SystemDialog(parent, usedNames);
    QObject::connect(dialog, &QDialog::accepted, &parent,
                     [dialog, onAccepted = std::move(onAccepted)] { onAccepted(dialog->makeSystem()); });
    dialog->open();
}

void showCommandConfirmation(QWidget& parent, const QStringList& commands, const QString& originName,
                             std::function<void()> onConfirmed) {
    auto* dialog = new QDialog(&parent);
    dialog->setObjectName("commandConfirmation");
    dialog->setWindowTitle(QObject::tr("Run these commands?"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);

    QStringList paragraphs;
    for (const QString& command : commands) {
        paragraphs << escapeInvisibleCharacters(command);
    }
    auto* commandList = new QPlainTextEdit(paragraphs.join("\n\n"));
    commandList->setObjectName("commands");
    commandList->setAccessibleName(QObject::tr("Commands"));
    commandList->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    commandList->setReadOnly(true);
    commandList->setTabChangesFocus(true);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(QObject::tr("&Run"), QDialogButtonBox::AcceptRole)->setAutoDefault(false);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(makeWrappedPlainLabel(
        QObject::tr(
            "These commands come from “%1” (%2 in all). They run with your permissions, so they can read, change "
            "or delete your files. Run them only if you trust each one.")
            .arg(originName, QString::number(commands.size()))));
    layout->addWidget(commandList, 1);
    layout->addWidget(buttons);
    buttons->button(QDialogButtonBox::Cancel)->setDefault(true);
    buttons->button(QDialogButtonBox::Cancel)->setFocus();

    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, &parent, std::move(onConfirmed));
    dialog->resize(680, 340);
    dialog->open();
}

} // namespace sunder
