#include "widgets/plots/figure_export_dialog.h"

#include "core/base/error.h"
#include "widgets/controls/file_dialogs.h"
#include "widgets/plots/figure_options_form.h"
#include "widgets/plots/plot.h"
#include "widgets/text.h"

#include <QtWidgets>

#include <algorithm>
#include <utility>

namespace sunder {
namespace {

constexpr int figurePreviewDelayMs = 50;
/// The preview is rendered at this multiple of its size, so that thin lines do not vanish.
constexpr int figurePreviewOversampling = 2;

struct RememberedFigureOptions {
    FigureOptions options;
    FigureFormat format = FigureFormat::Pdf;
};

/// The options of the last dialog, kept until the program exits.
RememberedFigureOptions& getRememberedFigureOptions() {
    static RememberedFigureOptions remembered;
    return remembered;
}

/// Returns the visible, non-empty plots under `root` in reading order.
std::vector<Plot*> findFigurePlots(QWidget& root) {
    QList<Plot*> candidates = root.findChildren<Plot*>();
    candidates.append(qobject_cast<Plot*>(&root));
    std::vector<Plot*> plots;
    std::ranges::copy_if(candidates, std::back_inserter(plots),
                         [](const Plot* plot) { return plot && plot->isVisible() && !plot->isEmpty(); });
    std::ranges::stable_sort(plots, {}, [&root](const Plot* plot) {
        const QPoint position = plot->mapTo(&root, QPoint());
        return std::pair(position.y(), position.x());
    });
    return plots;
}

std::filesystem::path suggestFigureFileName(const QString& title, std::string_view extension) {
    const QString stem = title.toLower().split(QRegularExpression(R"([^\p{L}\p{N}]+)"), Qt::SkipEmptyParts).join('-');
    return toPath((stem.isEmpty() ? QString("figure") : stem.left(60)) + toQString(extension));
}

/// Runs `action`, and returns the message of its failure or an empty string.
QString captureFigureFailure(const std::function<void()>& action) {
    try {
        action();
        return {};
    } catch (const Error& error) {
        return toQString(error.what());
    } catch (const std::bad_alloc&) {
        return Plot::tr("There is not enough memory to render the figure.");
    }
}

class FigureExportDialog : public QDialog {
public:
    FigureExportDialog(const std::vector<Plot*>& plots, const Plot* checkedPlot, QWidget* parent) : QDialog(parent) {
        setObjectName("figure.dialog");
        setWindowTitle(tr("Export figure"));
        setAttribute(Qt::WA_DeleteOnClose);
        createLayout();
        for (Plot* plot : plots) {
            addPanel(*plot, checkedPlot ? plot == checkedPlot : plot->getExportRefusal().isEmpty());
        }
        panelList_->setCurrentRow(checkedPlot ? static_cast<int>(std::ranges::find(plots, checkedPlot) - plots.begin())
                                              : 0);
        previewTimer_.setSingleShot(true);
        previewTimer_.setInterval(figurePreviewDelayMs);
        connect(&previewTimer_, &QTimer::timeout, this, &FigureExportDialog::updatePreview);
        connect(panelList_, &QListWidget::itemChanged, this, &FigureExportDialog::schedulePreview);
        connect(panelList_->model(), &QAbstractItemModel::rowsMoved, this, &FigureExportDialog::schedulePreview);
        connect(form_, &FigureOptionsForm::changed, this, [this] {
            getRememberedFigureOptions() = {form_->getOptions(), form_->getFormat()};
            schedulePreview();
        });
        resize(1000, 600);
        panelList_->setFocus();
    }

protected:
    void resizeEvent(QResizeEvent* event) override {
        QDialog::resizeEvent(event);
        schedulePreview();
    }

private:
    void createLayout() {
        auto* panelsLabel = new QLabel(tr("&Panels"));
        panelsLabel->setBuddy(panelList_);
        panelList_->setObjectName("figure.panels");
        panelList_->setAccessibleName(tr("Panels"));
        panelList_->setDragDropMode(QAbstractItemView::InternalMove);
        panelList_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        panelList_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
        auto* moveButtons = new QHBoxLayout;
        for (const auto& [label, step] : {std::pair(tr("Move &up"), -1), std::pair(tr("Move d&own"), 1)}) {
            auto* button = new QPushButton(label);
            button->setAutoDefault(false);
            connect(button, &QPushButton::clicked, this, [this, step] { moveCurrentPanel(step); });
            moveButtons->addWidget(button);
        }
        preview_->setObjectName("figure.preview");
        preview_->setAccessibleName(tr("Preview"));
        preview_->setAlignment(Qt::AlignCenter);
        preview_->setBackgroundRole(QPalette::Mid);
        preview_->setAutoFillBackground(true);
        preview_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        preview_->setMinimumSize(320, 200);
        status_->setObjectName("figure.status");
        status_->setTextFormat(Qt::PlainText);
        status_->setWordWrap(true);
        status_->setFixedHeight(2 * fontMetrics().lineSpacing() + 4); // so that its text does not resize the preview

        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        buttons->addButton(exportButton_, QDialogButtonBox::AcceptRole);
        QPushButton* dataButton = buttons->addButton(tr("Export &data…"), QDialogButtonBox::ActionRole);
        dataButton->setToolTip(tr("Writes the data of the selected panel as CSV."));
        connect(dataButton, &QPushButton::clicked, this, &FigureExportDialog::exportCurrentData);
        connect(buttons, &QDialogButtonBox::accepted, this, &FigureExportDialog::exportCheckedPanels);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

        // The order of insertion is the tab order.
        auto* grid = new QGridLayout(this);
        grid->addWidget(panelsLabel, 0, 0);
        grid->addWidget(panelList_, 1, 0);
        grid->addLayout(moveButtons, 2, 0);
        grid->addWidget(form_, 3, 0);
        auto* previewColumn = new QVBoxLayout;
        previewColumn->addWidget(preview_, 1);
        previewColumn->addWidget(status_);
        grid->addLayout(previewColumn, 0, 1, 4, 1);
        grid->addWidget(buttons, 4, 0, 1, 2);
        grid->setRowStretch(1, 1);
        grid->setColumnStretch(1, 1);
        exportButton_->setDefault(true);
    }

    void addPanel(Plot& plot, bool isChecked) {
        auto* item = new QListWidgetItem(plot.title(), panelList_);
        item->setData(Qt::UserRole, static_cast<int>(plots_.size()));
        item->setCheckState(isChecked ? Qt::Checked : Qt::Unchecked);
        plots_.emplace_back(&plot);
        connect(&plot, &Plot::changed, this, &FigureExportDialog::schedulePreview);
        connect(&plot, &QObject::destroyed, this, &FigureExportDialog::schedulePreview);
    }

    /// Returns null if `row` does not exist or its plot was deleted.
    [[nodiscard]] Plot* findPlot(int row) const {
        const QListWidgetItem* item = panelList_->item(row);
        return item ? plots_[item->data(Qt::UserRole).toInt()].data() : nullptr;
    }

    [[nodiscard]] std::vector<Plot*> listCheckedPlots() const {
        std::vector<Plot*> plots;
        for (int row = 0; row < panelList_->count(); ++row) {
            if (findPlot(row) && panelList_->item(row)->checkState() == Qt::Checked) {
                plots.push_back(findPlot(row));
            }
        }
        return plots;
    }

    void moveCurrentPanel(int step) {
        const int row = panelList_->currentRow();
        if (row >= 0 && panelList_->item(row + step)) {
            panelList_->insertItem(row + step, panelList_->takeItem(row));
            panelList_->setCurrentRow(row + step);
            schedulePreview();
        }
    }

    /// Does not restart a running timer, so that the preview follows a plot that changes continuously.
    void schedulePreview() {
        if (!previewTimer_.isActive()) {
            previewTimer_.start();
        }
    }

    void updatePanelList() {
        for (int row = panelList_->count() - 1; row >= 0; --row) {
            if (const Plot* plot = findPlot(row)) {
                panelList_->item(row)->setText(plot->title().isEmpty() ? tr("Untitled plot") : plot->title());
            } else {
                delete panelList_->takeItem(row);
            }
        }
    }

    void updatePreview() {
        updatePanelList();
        const std::vector<Plot*> plots = listCheckedPlots();
        const QString failure =
            plots.empty() ? tr("Check at least one panel.") : captureFigureFailure([&] { showPreview(plots); });
        exportButton_->setEnabled(failure.isEmpty());
        if (!failure.isEmpty()) {
            preview_->clear();
            status_->setText(failure);
        }
    }

    void showPreview(const std::vector<Plot*>& plots) {
        const FigureOptions options = form_->getOptions();
        const QSize pixels = (preview_->size() - QSize(16, 16)) * devicePixelRatioF();
        const auto [image, sizeMm] = renderFigurePreview(plots, options, pixels * figurePreviewOversampling);
        QPixmap pixmap = QPixmap::fromImage(image.scaled(pixels, Qt::KeepAspectRatio, Qt::SmoothTransformation));
        pixmap.setDevicePixelRatio(devicePixelRatioF());
        preview_->setPixmap(pixmap);
        QString text = tr("%1 × %2 mm").arg(sizeMm.width()).arg(sizeMm.height());
        if (form_->getFormat() == FigureFormat::Png) {
            const QSize filePixels = (sizeMm * options.dpi / mmPerInch).toSize();
            text += tr(", %1 × %2 pixels").arg(filePixels.width()).arg(filePixels.height());
        }
        status_->setText(text);
    }

    [[nodiscard]] std::optional<std::filesystem::path> promptForOutput(const QString& title,
                                                                       std::string_view extension) {
        const std::filesystem::path suggestion = suggestFigureFileName(title, extension);
        const QString filter = findFigureFormat(suggestion) ? tr("Figures (*.pdf *.svg *.png)") : tr("Data (*.csv)");
        return promptForSavePath(this, windowTitle(), filter, suggestion);
    }

    void exportCheckedPanels() {
        const std::vector<Plot*> plots = listCheckedPlots();
        const auto file =
            promptForOutput(plots.size() == 1 ? plots[0]->title() : QString(), getFigureExtension(form_->getFormat()));
        if (!file) {
            return;
        }
        QGuiApplication::setOverrideCursor(Qt::WaitCursor);
        // The plots are listed again, because one may have been deleted while the file dialog was open.
        const QString failure = captureFigureFailure(
            [&] { exportFigure(listCheckedPlots(), form_->getOptions(), *file, IfExists::Replace); });
        QGuiApplication::restoreOverrideCursor();
        if (failure.isEmpty()) {
            accept();
        } else {
            showExportFailure(this, failure);
        }
    }

    void exportCurrentData() {
        const QPointer<Plot> plot = findPlot(panelList_->currentRow());
        if (const QString refusal = plot ? plot->getExportRefusal() : tr("Select a panel."); !refusal.isEmpty()) {
            showExportFailure(this, refusal);
        } else if (const auto file = promptForOutput(plot->title(), ".csv"); file && plot) {
            accept();
            plot->exportDataInBackground(*file);
        } else if (file) {
            showExportFailure(this, tr("The plot was closed, so its data were not written."));
        }
    }

    std::vector<QPointer<Plot>> plots_; ///< indexed by the list items' Qt::UserRole
    QListWidget* panelList_ = new QListWidget;
    FigureOptionsForm* form_ =
        new FigureOptionsForm(getRememberedFigureOptions().options, getRememberedFigureOptions().format);
    QLabel* preview_ = new QLabel;
    QLabel* status_ = new QLabel;
    QPushButton* exportButton_ = new QPushButton(tr("&Export figure…"));
    QTimer previewTimer_;
};

} // namespace

void showFigureExportDialog(QWidget& root, Plot* checkedPlot) {
    std::vector<Plot*> plots = findFigurePlots(root);
    if (checkedPlot && !std::ranges::contains(plots, checkedPlot)) {
        plots.push_back(checkedPlot);
    }
    if (plots.empty()) {
        showExportFailure(root.window(), Plot::tr("This view shows no plot, so there is nothing to export."));
    } else {
        (new FigureExportDialog(plots, checkedPlot, root.window()))->open();
    }
}

void showFigureExportDialog(QWidget& root) {
    showFigureExportDialog(root, nullptr);
}

void showExportFailure(QWidget* parent, const QString& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, Plot::tr("Export failed"), message, QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

} // namespace sunder
