// Reads the marks that a kernel left in the shadow, and clears them. See layout.py.
#define _GNU_SOURCE
#include <emmintrin.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, WORDS = PAGE / 64, MIXED = 256, RECENT = 8 };

// The pages that had marks, in order. The arrays are the caller's.
struct harvest {
  int64_t *positions;
  uint16_t *marks; // A page's only mark, or MIXED and the number of its copy, or 0 if it has none.
  uint64_t *bits;  // One for each byte.
  uint8_t *copies;
  int64_t most_pages, most_copies, pages, copied, clean;
};

struct rows {
  int64_t start, width, pitch, count;
};

static uint16_t copy_of(struct harvest *all, const uint8_t *page) {
  for (int64_t n = all->copied - 1; n >= 0 && n >= all->copied - RECENT; n--)
    if (!memcmp(all->copies + n * PAGE, page, PAGE)) return MIXED + n;
  if (all->copied == all->most_copies) return 0;
  memcpy(all->copies + all->copied * PAGE, page, PAGE);
  return MIXED + all->copied++;
}

static int is_all_alike(const uint8_t *page) { return !memcmp(page, page + 1, PAGE - 1); }

// Sets a bit for each mark, and returns the mark if they are all the same, or else 0.
static uint8_t read_page(const uint8_t *page, uint64_t *bits) {
  const __m128i *part = (const __m128i *)page, zero = _mm_setzero_si128(), one = _mm_set1_epi8(1);
  __m128i high = zero, low = _mm_set1_epi8(-1);
  for (int word = 0; word < WORDS; word++) {
    uint64_t unmarked = 0;
    for (int at = 0; at < 64; at += 16, part++) {
      unmarked |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(*part, zero)) << at;
      high = _mm_max_epu8(high, *part);
      low = _mm_min_epu8(low, _mm_sub_epi8(*part, one)); // No mark wraps round to the top.
    }
    bits[word] = ~unmarked;
  }
  uint8_t highs[16], lows[16], highest = 0, lowest = 255;
  memcpy(highs, &high, 16);
  memcpy(lows, &low, 16);
  for (int at = 0; at < 16; at++) {
    highest = highs[at] > highest ? highs[at] : highest;
    lowest = lows[at] < lowest ? lows[at] : lowest;
  }
  return lowest + 1 == highest ? highest : 0;
}

static int take_page(struct harvest *all, uint8_t *page, int64_t position) {
  uint64_t *bits = all->bits + all->pages * WORDS;
  uint16_t mark = *page;
  if (is_all_alike(page)) {
    if (!mark) return 0;
    memset(bits, 0xFF, WORDS * sizeof *bits);
  } else if (!(mark = read_page(page, bits))) {
    mark = copy_of(all, page);
  }
  memset(page, 0, PAGE);
  all->marks[all->pages] = mark;
  all->positions[all->pages++] = position;
  return 1;
}

// Takes the marks between two positions. With `release`, the pages that have none are given back.
void harvest(struct harvest *all, int file, uint8_t *shadow, int64_t at, int64_t end, int release) {
  while ((at = lseek(file, at, SEEK_DATA)) >= 0 && at < end) {
    int64_t hole = lseek(file, at, SEEK_HOLE), clean_from = at;
    for (; at < hole && at < end; at += PAGE) {
      if (all->pages == all->most_pages) return;
      if (!take_page(all, shadow + at, at)) {
        all->clean++;
        continue;
      }
      if (release && clean_from < at) madvise(shadow + clean_from, at - clean_from, MADV_REMOVE);
      clean_from = at + PAGE;
    }
    if (release && clean_from < at) madvise(shadow + clean_from, at - clean_from, MADV_REMOVE);
  }
}

// Returns the first page after `first` that lies more than `gap` bytes on from the one before.
int64_t next_gap(const struct harvest *all, int64_t first, int64_t last, int64_t gap) {
  while (++first < last && all->positions[first] - all->positions[first - 1] <= gap) continue;
  return first;
}

struct grouping {
  struct rows *rows;
  int64_t count, most;
};

static inline int add_run(struct grouping *all, int64_t start, int64_t end) {
  if (all->count) {
    struct rows *last = all->rows + all->count - 1;
    if (last->width == end - start) {
      if (last->count == 1) last->pitch = start - last->start;
      if (start == last->start + last->count * last->pitch) return ++last->count, 1;
    }
  }
  if (all->count == all->most) return 0;
  all->rows[all->count++] = (struct rows){start, end - start, 0, 1};
  return 1;
}

// Describes some pages as evenly spaced rows. Returns how many sets, or -1 if `most` will not do.
int64_t as_rows(const struct harvest *all, int64_t first, int64_t last, struct rows *rows,
                int64_t most) {
  struct grouping found = {rows, 0, most};
  uint64_t inside = 0;
  int64_t start = 0;
  for (int64_t page = first; page < last; page++) {
    int64_t at = all->positions[page];
    for (const uint64_t *word = all->bits + page * WORDS, *end = word + WORDS; word < end; word++) {
      for (uint64_t edges = *word ^ (*word << 1 | inside); edges; edges &= edges - 1) {
        int64_t edge = at + __builtin_ctzll(edges);
        if ((inside ^= 1)) start = edge;
        else if (!add_run(&found, start, edge)) return -1;
      }
      at += 64;
    }
    if (inside && (page + 1 == last || all->positions[page + 1] != at)) {
      if (!add_run(&found, start, at)) return -1;
      inside = 0;
    }
  }
  return found.count;
}

// Lays the bits of some pages out in zeroed memory, as far apart as the pages are.
void as_bits(const struct harvest *all, int64_t first, int64_t last, uint8_t *bits) {
  for (int64_t page = first; page < last; page++)
    memcpy(bits + (all->positions[page] - all->positions[first]) / 8, all->bits + page * WORDS,
           PAGE / 8);
}
