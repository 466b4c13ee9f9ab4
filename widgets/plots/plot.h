#pragma once

#include "core/base/task_context.h"
#include "core/io/files.h"

#include <QWidget>

#include <functional>
#include <optional>
#include <string>

namespace sunder {

class Canvas;

struct Extent {
    double low = 0;
    double high = 1;

    [[nodiscard]] double size() const { return high - low; }
    bool operator==(const Extent&) const = default;
};

struct PlotAxis {
    QString label;
    QString unit;
    bool logarithmic = false;
    std::optional<Extent> range; ///< fitted to the data if unset

    /// Returns the label with the unit, such as "Time (s)".
    [[nodiscard]] QString text() const;
};

/// Base class of all plots. Provides a header with the title and the cursor readout, a hint while the plot is empty,
/// palette colors, zoom and export. All text is displayed as plain text. Actions added with addAction() appear in the
/// context menu.
///
/// Keys: + and - zoom (vertically with Ctrl), Ctrl+arrows pan, Home resets the zoom, arrows move the cursor, Enter
/// picks, and Ctrl+Shift+E exports. The wheel zooms (vertically with Ctrl) and a drag pans.
class Plot : public QWidget {
    Q_OBJECT
public:
    /// Also sets the accessible name.
    void setTitle(const QString& title);
    [[nodiscard]] QString title() const { return title_; }

    /// Sets the placeholder text that is displayed while the plot is empty.
    void setHint(const QString& hint);

    [[nodiscard]] virtual bool isEmpty() const = 0;

    /// False while an asynchronous render is pending. A hidden plot renders nothing and returns true.
    [[nodiscard]] virtual bool isDrawn() const { return true; }

    /// Returns whether isDrawn() is true for `root` and all plots among its descendants.
    static bool areAllDrawn(const QWidget& root);

    /// The formatted values at the mouse pointer or the keyboard cursor.
    [[nodiscard]] QString readout() const { return readout_; }

    /// Atomically writes a figure with default options (.pdf, .svg, .png) or the data (.csv) to `file`. Throws Error.
    void exportTo(const std::filesystem::path& file, IfExists ifExists);

    /// Writes the data as CSV on a worker thread, and replaces `file`. Shows the progress and any failure in dialogs.
    void exportDataInBackground(const std::filesystem::path& file);

    /// While `reason` is not empty, exports fail with it as the message. Used for previews.
    void setExportDisabledReason(const QString& reason);

    /// Returns why the plot cannot be exported now, or an empty string.
    [[nodiscard]] QString getExportRefusal() const;

    /// Opens the export dialog with this plot checked, or shows getExportRefusal() in a message box.
    void showExportDialog();

    void resetZoom();

    /// Maps a point in axis units to widget coordinates.
    [[nodiscard]] virtual QPoint mapToWidget(double x, double y) const;

    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override;

Q_SIGNALS:
    /// Emitted when an asynchronous render has finished.
    void drawn();

    /// Emitted when the data, the view, the title or getExportRefusal() may have changed.
    void changed();

protected:
    Plot(const QString& title, QWidget* parent);

    /// A left-button press, drag, release or click, or a hover. `value` is in axis coordinates.
    struct PointerEvent {
        enum class Action { Hover, Press, Drag, Release, Click };
        Action action;
        QPointF value;
        QPointF pixel;
        Qt::KeyboardModifiers modifiers;
    };

    /// Owns a copy of the plot's data and writes it as CSV. May be called on any thread.
    using CsvWriter = std::function<void(AtomicFile&, const TaskContext&)>;

    [[nodiscard]] Canvas& canvas() const { return *canvas_; }

    /// True while the plot is painted into a figure. Canvas drawings must then omit selections and other interaction
    /// state. A figure is scaled as a whole, so font() and pixel sizes apply as they do on the screen.
    [[nodiscard]] bool isExporting() const;

    /// Output pixels per logical pixel, on the screen or in the figure that is being exported.
    [[nodiscard]] double getPixelRatio() const;

    /// Recomputes the pixel geometry of the axes if it is stale.
    void ensureLayout() const;

    /// Sets the full data range. The view is reset to it on each axis that the user has not zoomed.
    void setLimits(Extent x, Extent y);
    void setView(Extent x, Extent y);
    [[nodiscard]] Extent viewX() const;
    [[nodiscard]] Extent viewY() const;
    void setReadout(const QString& text);

    /// Invalidates the layout and the cached pixmap, and schedules a repaint. Call it after the data change.
    void refresh();

    /// Applies `colors` to all items that the subclass added to the canvas.
    virtual void applyPalette(const QPalette& colors) = 0;
    [[nodiscard]] virtual CsvWriter makeCsvWriter() const = 0;
    static CsvWriter makeTextWriter(std::string text);

    /// Paints cursors over the cached pixmap. Changing them needs only update(), and they are not exported.
    virtual void paintOverlay(QPainter& painter) const = 0;

    /// Return true for a Press to receive the following Drag events; otherwise the drag pans. A release without a drag
    /// is reported as a Click.
    virtual bool onPointer(const PointerEvent& pointer) = 0;
    virtual void moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) = 0;
    virtual void pickAtCursor() {}
    /// Called when the visible range or the size has changed, and before the plot is shown.
    virtual void onViewChanged() {}
    /// Called before a figure is laid out. Brings up to date whatever an asynchronous render would set later.
    virtual void prepareExport() {}

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    friend class FigurePanel;

    void applyStyle(const QPalette& colors);
    void handleMouse(const QMouseEvent& event);
    void zoom(Qt::Orientation orientation, double factor, QPointF pixel);
    void pan(QPointF pixels);
    [[nodiscard]] int headerHeight() const;
    void paintHeader(QPainter& painter) const;

    Canvas* canvas_;
    QPixmap cachedPixmap_;
    QString title_;
    QString hint_;
    QString readout_;
    QString exportDisabledReason_;
    Extent limitsX_;
    Extent limitsY_;
    QPointF lastPixel_;
    mutable bool isLayoutValid_ = false;
    bool isPixmapStale_ = true;
    bool pressed_ = false;
    bool dragging_ = false;
    bool dragClaimed_ = false;
};

} // namespace sunder
