#pragma once

#include "core/base/matrix.h"
#include "widgets/plots/plot.h"
#include "widgets/theme/theme.h"

#include <vector>

namespace sunder {

/// Data points and the bases that approximate them. Both are stored as columns with two or three rows.
struct Cone {
    QString name;
    ThemedColor color;
    Matrix points;
    Matrix bases;
    std::vector<bool> isInside; ///< per point; points outside the cone are drawn hollow
    Matrix nearest;             ///< if not empty, a line joins each hollow point to its column here
};

/// Displays convex cones in 2D, or in 3D as their intersection with the simplex whose coordinates sum to 1. Movable
/// bases can be dragged, or selected with Enter and moved with the arrow keys.
class ConePlot : public Plot {
    Q_OBJECT
public:
    explicit ConePlot(const QString& title, QWidget* parent = nullptr);

    /// All `cones` must have the same row count. `movable` applies only to the bases of the first cone.
    void setCones(std::vector<Cone> cones, bool movable);
    [[nodiscard]] bool isEmpty() const override { return cones_.empty(); }

    /// Returns the widget position of the handle of a basis with the given `direction`.
    [[nodiscard]] QPoint getHandlePosition(const Vector& direction) const;

Q_SIGNALS:
    void basesMoved(const sunder::Matrix& bases);

protected:
    void applyPalette(const QPalette& colors) override;
    [[nodiscard]] CsvWriter makeCsvWriter() const override;
    void paintOverlay(QPainter& painter) const override;
    bool onPointer(const PointerEvent& pointer) override;
    void moveCursor(QPoint steps, Qt::KeyboardModifiers modifiers) override;
    void pickAtCursor() override;

private:
    [[nodiscard]] bool isThreeDimensional() const { return cones_.front().points.rows() == 3; }
    [[nodiscard]] QPointF mapToPixel(QPointF position) const;
    void drawSimplexAxes(QPainter& painter) const;
    void drawCone(QPainter& painter, const Cone& cone) const;
    void drawPoints(QPainter& painter, const Cone& cone) const;
    void moveSelectedBasis(QPointF position);
    void describeSelectedBasis();

    std::vector<Cone> cones_;
    bool movable_ = false;
    bool dragging_ = false;
    int selectedBasis_ = 0;
};

} // namespace sunder
