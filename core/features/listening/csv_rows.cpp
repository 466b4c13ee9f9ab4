#include "core/features/listening/csv_rows.h"

#include "core/base/error.h"
#include "core/io/escaping.h"

#include <boost/algorithm/string/trim.hpp>
#include <csv.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <exception>
#include <memory>
#include <vector>

namespace sunder {
namespace {

constexpr std::size_t maxCsvCells = 1000;

/// The state shared by the libcsv callbacks. Exceptions must not propagate through C code, so the first one is stored
/// and rethrown after parsing.
struct CsvParserState {
    const CsvRowCallback& callback;
    std::vector<std::string> cells;
    int row = 1;
    int lastTerminator = 0;
    std::exception_ptr exception;

    template <typename Step>
    static void invokeGuarded(void* state, Step step) {
        CsvParserState& self = *static_cast<CsvParserState*>(state);
        try {
            if (!self.exception) {
                step(self);
            }
        } catch (...) {
            self.exception = std::current_exception();
        }
    }

    void addCell(std::string_view text) {
        if (cells.size() == maxCsvCells) {
            throw Error("row " + std::to_string(row) + " has more than " + std::to_string(maxCsvCells) + " cells");
        }
        std::string cell(text);
        if (cell.starts_with('\'') && escapeCsv(text.substr(1)) == escapeCsv(text)) {
            cell.erase(0, 1);
        }
        boost::trim_if(cell, [](char c) { return c == ' ' || c == '\t'; });
        cells.push_back(std::move(cell));
    }

    void endRow(int terminator) {
        const bool isLfAfterCr =
            std::exchange(lastTerminator, terminator) == '\r' && terminator == '\n' && cells.empty();
        if (!std::ranges::all_of(cells, &std::string::empty)) {
            callback(cells, row);
        }
        cells.clear();
        row += isLfAfterCr ? 0 : 1;
    }
};

void onCell(void* text, std::size_t size, void* state) {
    CsvParserState::invokeGuarded(state,
                                  [&](CsvParserState& self) { self.addCell({static_cast<const char*>(text), size}); });
}

void onRow(int terminator, void* state) {
    CsvParserState::invokeGuarded(state, [&](CsvParserState& self) { self.endRow(terminator); });
}

} // namespace

int forEachCsvRow(std::string_view text, char separator, const CsvRowCallback& callback) {
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> parserGuard(&parser, csv_free);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, [](unsigned char c) -> int { return c == ' '; }); // a tab may be the separator
    constexpr std::size_t blockBytes = 1U << 16U;
    csv_set_blk_size(&parser, blockBytes);

    CsvParserState state{.callback = callback};
    for (std::size_t offset = 0; offset < text.size() && !state.exception; offset += blockBytes) {
        const std::string_view block = text.substr(offset, blockBytes);
        if (csv_parse(&parser, block.data(), block.size(), onCell, onRow, &state) != block.size()) {
            throw std::bad_alloc();
        }
    }
    // Stray quotes inside a cell are common and harmless, but a quote that is still open at the end has consumed rows.
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    const bool areQuotesClosed = csv_fini(&parser, onCell, onRow, &state) == 0;
    if (state.exception) {
        std::rethrow_exception(state.exception);
    }
    return areQuotesClosed ? 0 : state.row;
}

std::optional<double> parseCsvNumber(std::string cell) {
    std::ranges::replace(cell, ',', '.');
    double value = 0;
    const char* end = cell.data() + cell.size();
    const auto [parseEnd, errorCode] = std::from_chars(cell.data() + (cell.starts_with('+') ? 1 : 0), end, value);
    return errorCode == std::errc() && parseEnd == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

} // namespace sunder
