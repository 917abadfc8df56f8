// Results as aligned columns, for a person at a terminal.
#include "sparql/results.h"

#include "base/control.h"
#include "base/text.h"
#include "sparql/escape.h"

#include <uniwidth.h>

/// A wider cell pushes its own row along, and is never cut.
enum { WIDEST_COLUMN = 100, GAP = 2 };

typedef struct {
  size_t width;
  bool has_text; ///< A column of numbers alone is aligned to the right.
} Column;

typedef struct {
  const GkgAnswer *answer;
  Column *columns;
  GkgBuffer spelled; ///< Scratch for a term in Turtle.
  GkgBuffer cell;    ///< What the terminal is to show.
  size_t cell_width;
  size_t owed; ///< Spaces that go before any further text on this line.
  GkgBuffer *out;
} Table;

static void add_character(Table *table, uint32_t code_point) {
  GkgBuffer *cell = &table->cell;
  const size_t before = cell->length;
  if (!gkg_is_control(code_point)) {
    gkg_buffer_add_utf8(cell, code_point);
    table->cell_width += (size_t)abs(uc_width(code_point, "UTF-8"));
    return;
  }
  gkg_buffer_printf(cell,
                    code_point == '\n'   ? "\\n"
                    : code_point == '\t' ? "\\t"
                    : code_point == '\r' ? "\\r"
                                         : "\\u%04X",
                    code_point);
  table->cell_width += cell->length - before;
}

static void set_text(Table *table, const char *text, size_t length) {
  static const char none[4] = "";
  size_t at = gkg_escape_plain_size(text, length, none);
  gkg_buffer_truncate(&table->cell, 0);
  gkg_buffer_add(&table->cell, text, at);
  table->cell_width = at;
  while (at < length) {
    uint32_t code_point = 0;
    const size_t size = gkg_utf8_decode(text + at, length - at, &code_point);
    add_character(table, size ? code_point : 0xfffd);
    at += size ? size : 1;
  }
}

static bool is_number(const GkgTermData *data) {
  return data->datatype == GKG_XSD_DECIMAL || data->datatype == GKG_XSD_FLOAT ||
         data->datatype == GKG_XSD_DOUBLE ||
         (data->datatype >= GKG_XSD_INTEGER &&
          data->datatype <= GKG_XSD_UNSIGNED_BYTE);
}

/// Text, numbers and times read best without quotes and datatypes.
static bool stands_bare(const GkgTermData *data) {
  return data->length && (data->datatype == GKG_XSD_STRING || is_number(data) ||
                          data->datatype == GKG_XSD_DATE_TIME ||
                          data->datatype == GKG_XSD_DATE);
}

static void set_term(Table *table, GkgTerm term) {
  const GkgAnswer *answer = table->answer;
  const GkgTermData *data = gkg_terms_data(answer->terms, term);
  if (stands_bare(data)) {
    set_text(table, data->text, data->length);
    return;
  }
  gkg_buffer_truncate(&table->spelled, 0);
  gkg_spell_turtle(&table->spelled, gkg_terms_node(answer->terms, term),
                   answer->query->prefixes);
  set_text(table, gkg_buffer_text(&table->spelled), table->spelled.length);
}

static void set_heading(Table *table, size_t column) {
  const char *name = gkg_query_column(table->answer->query, column);
  set_text(table, name, strlen(name));
}

static void widen(const Table *table, Column *column) {
  if (table->cell_width > column->width && table->cell_width <= WIDEST_COLUMN) {
    column->width = table->cell_width;
  }
}

static void measure(Table *table) {
  const GkgAnswer *answer = table->answer;
  for (size_t i = 0; i < answer->width; ++i) {
    Column *column = &table->columns[i];
    column->has_text = !answer->height;
    set_heading(table, i);
    widen(table, column);
    for (size_t row = 0; row < answer->height; ++row) {
      const GkgTerm term = gkg_answer_cell(answer, row, i);
      set_term(table, term);
      widen(table, column);
      column->has_text |=
          term && !is_number(gkg_terms_data(answer->terms, term));
    }
  }
}

static void repeat(GkgBuffer *out, char byte, size_t count) {
  if (gkg_buffer_reserve(out, count)) {
    memset(out->data + out->length, byte, count);
    out->length += count;
    out->data[out->length] = '\0';
  }
}

static void put_cell(Table *table, size_t index) {
  const Column column = table->columns[index];
  const size_t spare =
      column.width > table->cell_width ? column.width - table->cell_width : 0;
  table->owed += column.has_text ? 0 : spare;
  if (table->cell.length) {
    repeat(table->out, ' ', table->owed);
    gkg_buffer_add(table->out, table->cell.data, table->cell.length);
    table->owed = 0;
  }
  table->owed += (column.has_text ? spare : 0) + GAP;
}

static void end_line(Table *table) {
  GKG_ADD(table->out, "\n");
  table->owed = 0;
}

static void put_heading(Table *table) {
  for (size_t i = 0; i < table->answer->width; ++i) {
    set_heading(table, i);
    put_cell(table, i);
  }
  end_line(table);
  for (size_t i = 0; i < table->answer->width; ++i) {
    repeat(table->out, ' ', i ? GAP : 0);
    repeat(table->out, '-', table->columns[i].width);
  }
  end_line(table);
}

static void put_rows(Table *table, GkgOutput *output) {
  const GkgAnswer *answer = table->answer;
  for (size_t row = 0; row < answer->height && gkg_output_drain(output);
       ++row) {
    for (size_t i = 0; i < answer->width; ++i) {
      set_term(table, gkg_answer_cell(answer, row, i));
      put_cell(table, i);
    }
    end_line(table);
  }
}

void gkg_results_table(const GkgAnswer *answer, GkgOutput *output) {
  Table table = {answer, calloc(answer->width + 1, sizeof(Column)),
                 .out = &output->text};
  if (table.columns && answer->width) {
    measure(&table);
    put_heading(&table);
    put_rows(&table, output);
  }
  output->text.failed |=
      !table.columns || table.spelled.failed || table.cell.failed;
  gkg_buffer_printf(table.out, "(%zu row%s)\n", answer->height,
                    answer->height == 1 ? "" : "s");
  free(table.columns);
  gkg_buffer_free(&table.spelled);
  gkg_buffer_free(&table.cell);
}
