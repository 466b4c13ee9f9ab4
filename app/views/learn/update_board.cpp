#include "app/views/learn/update_board.h"

#include "app/views/learn/typeset.h"

#include <QPainter>

#include <algorithm>

namespace sunder {
namespace {

QString formatMatrixElement(float value) {
    return QString::number(value, 'f', value < 9.995F ? 2 : 1);
}

} // namespace

UpdateBoard::UpdateBoard(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("The update, term by term"));
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void UpdateBoard::setUpdate(ToyUpdate toy, int term) {
    toy_ = std::move(toy);
    term_ = term;
    const std::vector<Entry> allEntries = listEntries();
    const Entry& highlighted = *std::ranges::find(allEntries, term, &Entry::term);
    QStringList rows;
    for (const auto row : highlighted.values->rowwise()) {
        QStringList numbers;
        std::ranges::transform(row, std::back_inserter(numbers), formatMatrixElement);
        rows << numbers.join(' ');
    }
    setAccessibleDescription(QString::fromStdString(highlighted.tex) + " = " + rows.join("; "));
    update();
}

std::vector<UpdateBoard::Entry> UpdateBoard::listEntries() const {
    const bool updatesW = toy_.updatesW;
    return {{"V", &toy_.V, 0},
            {"W", &toy_.W, 0},
            {"H", &toy_.H, 0},
            {"WH", &toy_.product, 1},
            {"V / WH", &toy_.ratio, 2},
            {updatesW ? R"((V / WH)\,H^\top)" : R"(W^\top (V / WH))", &toy_.numerator, 3},
            {updatesW ? R"(\mathbf{1}\,H^\top)" : R"(W^\top \mathbf{1})", &toy_.denominator, 4},
            {updatesW ? R"(\text{new }W)" : R"(\text{new }H)", &toy_.updated, termCount}};
}

std::string UpdateBoard::formatEquation() const {
    const auto term = [this](int number, const std::string& tex) {
        return (number == term_ ? "\\boxed{" : "{") + tex + '}';
    };
    const auto multiplyByFixedFactor = [this](const std::string& tex) {
        return toy_.updatesW ? tex + R"(\,H^\top)" : R"(W^\top )" + tex;
    };
    const std::string factor = toy_.updatesW ? "W" : "H";
    const std::string ratio = '(' + term(2, "V / " + term(1, "WH")) + ')';
    return term(termCount, factor) + " \\leftarrow " + factor + " \\odot \\frac{" +
           term(3, multiplyByFixedFactor(ratio)) + "}{" + term(4, multiplyByFixedFactor("\\mathbf{1}")) + '}';
}

void UpdateBoard::paintEntry(QPainter& painter, const Entry& entry, const QRectF& area) const {
    const Matrix& values = *entry.values;
    const QSizeF cell(area.width() / 4.4, std::min(area.height() / 4.7, area.width() / 6));
    const double em = std::min(cell.width() / 2.8, cell.height() * 0.7);
    const FormulaLayout name = typesetFormula(parseFormula(entry.tex), 1.1 * em);
    name.paint(painter, {area.center().x() - name.width / 2, area.top() + cell.height()}, palette());

    QRectF frame(0, area.top() + 1.4 * cell.height(), cell.width() * static_cast<double>(values.cols()),
                 cell.height() * static_cast<double>(values.rows()));
    frame.moveLeft(area.center().x() - frame.width() / 2);
    painter.setPen(palette().color(entry.term > term_ ? QPalette::Mid : QPalette::PlaceholderText));
    painter.setBrush(entry.term == term_ ? QBrush(getHighlightColor(palette())) : Qt::NoBrush);
    painter.drawRoundedRect(frame, 4, 4);
    QFont digits = font();
    digits.setPixelSize(std::max(6, qRound(em)));
    painter.setFont(digits);
    painter.setPen(palette().color(QPalette::Text));
    for (int row = 0; row < values.rows(); ++row) {
        for (int column = 0; column < values.cols(); ++column) {
            painter.drawText(QRectF(frame.topLeft() + QPointF(column * cell.width(), row * cell.height()), cell),
                             Qt::AlignCenter, entry.term > term_ ? "·" : formatMatrixElement(values(row, column)));
        }
    }
}

void UpdateBoard::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(palette().color(QPalette::Mid));
    painter.setBrush(palette().color(QPalette::Base));
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    if (toy_.V.size() == 0) {
        return;
    }
    const double headingHeight = 0.25 * height();
    const FormulaLayout heading =
        typesetFormula(parseFormula(formatEquation()), std::min(headingHeight / 3.8, width() / 24.0));
    heading.paint(painter, {(width() - heading.width) / 2, 0.66 * headingHeight}, palette());
    const QSizeF entrySize((width() - 8) / 4.0, (height() - headingHeight - 4) / 2);
    for (int index = 0; const Entry& entry : listEntries()) {
        const auto [row, column] = std::div(index++, 4);
        paintEntry(painter, entry,
                   {QPointF(4 + column * entrySize.width(), headingHeight + row * entrySize.height()), entrySize});
    }
}

} // namespace sunder
