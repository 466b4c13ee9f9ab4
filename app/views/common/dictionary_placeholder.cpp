#include "app/views/common/dictionary_placeholder.h"

#include "core/pipeline/snapshot.h"
#include "widgets/text.h"

namespace sunder {

DictionaryPlaceholder::DictionaryPlaceholder(QWidget& content) : content_(content) {
    setObjectName("dictionaryPlaceholder");
    setTextFormat(Qt::PlainText);
    setAlignment(Qt::AlignCenter);
    setWordWrap(true);
    hide();
}

void DictionaryPlaceholder::updateVisibility(const Snapshot& snapshot) {
    const MethodDescriptor& method =
        getMethod(snapshot.model ? snapshot.model->settings.method : snapshot.request.settings.method);
    setText(tr("%1 has no dictionaries.\nChoose a method that is trained on speech and noise to use this view.")
                .arg(toQString(method.label)));
    setVisible(!method.hasDictionaries());
    content_.setVisible(method.hasDictionaries());
}

} // namespace sunder
