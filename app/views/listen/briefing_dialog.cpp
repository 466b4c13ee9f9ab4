#include "app/views/listen/briefing_dialog.h"

#include "app/views/listen/questionnaire_form.h"
#include "core/base/error.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/controls/section.h"
#include "widgets/text.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace sunder {
namespace {

class BriefingDialog : public QDialog {
public:
    BriefingDialog(QWidget& parent, const BriefingDraft& draft) : QDialog(&parent) {
        setObjectName("briefingDialog");
        setWindowTitle(tr("Before the trials"));
        setAttribute(Qt::WA_DeleteOnClose);
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(
            makeNote(tr("Listeners see these as plain text, so name no system. An empty page is omitted.")));
        auto* columns = new QHBoxLayout;
        layout->addLayout(columns, 1);
        auto* left = new QVBoxLayout;
        auto* right = new QVBoxLayout;
        columns->addLayout(left, 1);
        columns->addLayout(right, 1);
        instructions_ = addEditor(*left, tr("&Instructions"), "briefing.instructions", draft.instructions);
        consent_ = addEditor(*left, tr("Co&nsent text"), "briefing.consent", draft.consent);
        questions_ = addEditor(*right, tr("&Questions"), "briefing.questions", draft.questions);
        right->addWidget(makeNote(tr("One on each line, and up to %1. For example:\nAge [18..99]\nHearing [normal | "
                                     "impaired | not sure]\nHeadphone model (optional)")
                                      .arg(listeningLimits::questions)));
        right->addWidget(new QLabel(tr("Preview")));
        right->addWidget(preview_, 1);
        messageLabel_->setObjectName("briefing.message");
        messageLabel_->setWordWrap(true);
        messageLabel_->setMinimumWidth(1);
        layout->addWidget(messageLabel_);
        layout->addWidget(buttons_);
        resize(900, 600);

        connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
        validateDraft();
        instructions_->setFocus();
    }

    [[nodiscard]] BriefingDraft makeDraft() const {
        return {instructions_->toPlainText(), consent_->toPlainText(), questions_->toPlainText()};
    }

private:
    QPlainTextEdit* addEditor(QVBoxLayout& column, const QString& title, const QString& objectName,
                              const QString& text) {
        auto* editor = new QPlainTextEdit(text);
        editor->setObjectName(objectName);
        editor->setAccessibleName(QString(title).remove('&'));
        editor->setTabChangesFocus(true);
        auto* label = new QLabel(title);
        auto* load = new QPushButton(tr("Load…"));
        load->setObjectName(objectName + ".load");
        load->setAccessibleName(tr("Load from a file: %1").arg(editor->accessibleName()));
        load->setAutoDefault(false);
        auto* row = new QHBoxLayout;
        column.addLayout(row);
        row->addWidget(label, 1);
        row->addWidget(load);
        column.addWidget(editor, 1);
        label->setBuddy(editor);
        connect(load, &QPushButton::clicked, this, [this, editor] { loadText(*editor); });
        connect(editor, &QPlainTextEdit::textChanged, this, &BriefingDialog::validateDraft);
        return editor;
    }

    void loadText(QPlainTextEdit& editor) {
        const auto file = promptForFile(this, editor.accessibleName(), tr("Text (*.txt *.md);;All files (*)"));
        if (!file) {
            return;
        }
        try {
            const DecodedText decoded = readBriefingFile(*file);
            editor.setPlainText(toQString(decoded.text));
            if (!decoded.guessedEncoding.empty() && messageLabel_->text().isEmpty()) {
                messageLabel_->setText(tr("The file is not UTF-8, and was decoded as %1. Check the text.")
                                           .arg(toQString(decoded.guessedEncoding)));
            }
        } catch (const Error& error) {
            messageLabel_->setText(toQString(error.what()));
        }
    }

    void validateDraft() {
        QString message;
        try {
            if (std::vector<Question> questions = makeDraft().makeBriefing().questions;
                questions != previewedQuestions_) {
                previewedQuestions_ = std::move(questions);
                preview_->setQuestions(previewedQuestions_);
            }
        } catch (const Error& error) {
            message = toQString(error.what());
        }
        messageLabel_->setText(message);
        buttons_->button(QDialogButtonBox::Ok)->setEnabled(message.isEmpty());
    }

    QPlainTextEdit* instructions_ = nullptr;
    QPlainTextEdit* consent_ = nullptr;
    QPlainTextEdit* questions_ = nullptr;
    QuestionnaireForm* preview_ = new QuestionnaireForm;
    std::vector<Question> previewedQuestions_;
    QLabel* messageLabel_ = makeHeading({});
    QDialogButtonBox* buttons_ = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
};

} // namespace

Briefing BriefingDraft::makeBriefing() const {
    Briefing briefing{instructions.trimmed().toStdString(), consent.trimmed().toStdString(),
                      parseQuestions(questions.toStdString())};
    validateBriefing(briefing);
    return briefing;
}

void showBriefingDialog(QWidget& parent, const BriefingDraft& draft, std::function<void(BriefingDraft)> onAccepted) {
    auto* dialog = new BriefingDialog(parent, draft);
    QObject::connect(dialog, &QDialog::accepted, &parent,
                     [dialog, onAccepted = std::move(onAccepted)] { onAccepted(dialog->makeDraft()); });
    dialog->open();
}

} // namespace sunder
