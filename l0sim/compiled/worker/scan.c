// Reads the marks that a kernel left in the shadow, and clears them. See layout.py.
#define _GNU_SOURCE
#include <emmintrin.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, WORDS = PAGE / 64, MIXED = 256, RECENT = 8 };
enum { MOST_THREADS = 8, PAGES_FOR_A_THREAD = 512 };

// The pages that had marks, in order. The arrays are the caller's.
struct harvest {
  uint8_t *shadow;
  int64_t *positions;
  uint16_t *marks; // A page's only mark, or MIXED and the number of its copy, or 0 if it has none.
  uint64_t **bits_of; // One for each byte of the page. Null if all would be set.
  uint64_t *bits;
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

// Lists the pages between two positions that have memory behind them.
void list_pages(struct harvest *all, int file, int64_t at, int64_t end) {
  while ((at = lseek(file, at, SEEK_DATA)) >= 0 && at < end)
    for (int64_t hole = lseek(file, at, SEEK_HOLE); at < hole && at < end; at += PAGE) {
      if (all->pages == all->most_pages) return;
      all->positions[all->pages++] = at;
    }
}

struct share {
  struct harvest *all;
  int64_t first, last;
  pthread_t thread;
  int has_thread;
};

// Reads pages and clears them, but for those with different marks, which are yet to be copied.
static void *read_pages(void *argument) {
  const struct share *share = argument;
  struct harvest *all = share->all;
  for (int64_t n = share->first; n < share->last; n++) {
    uint8_t *page = all->shadow + all->positions[n], mark = *page;
    if (is_all_alike(page)) {
      all->bits_of[n] = 0;
      all->marks[n] = mark;
    } else {
      mark = read_page(page, all->bits_of[n] = all->bits + n * WORDS);
      all->marks[n] = mark ? mark : MIXED;
    }
    if (mark) memset(page, 0, PAGE);
  }
  return 0;
}

static void read_all_pages(struct harvest *all) {
  struct share shares[MOST_THREADS];
  cpu_set_t cores;
  int64_t count = all->pages / PAGES_FOR_A_THREAD;
  if (count > MOST_THREADS) count = MOST_THREADS;
  if (count < 2 || sched_getaffinity(0, sizeof cores, &cores)) count = 1;
  else if (count > CPU_COUNT(&cores)) count = CPU_COUNT(&cores);
  for (int64_t n = count - 1; n >= 0; n--) {
    struct share *share = shares + n;
    *share = (struct share){all, all->pages * n / count, all->pages * (n + 1) / count, 0, 0};
    share->has_thread = n && !pthread_create(&share->thread, 0, read_pages, share);
    if (!share->has_thread) read_pages(share);
  }
  for (int64_t n = 0; n < count; n++)
    if (shares[n].has_thread) pthread_join(shares[n].thread, 0);
}

// Takes the marks of the listed pages, and drops from the list those that have none. With
// `release`, their memory is given back.
void harvest(struct harvest *all, int release) {
  read_all_pages(all);
  int64_t kept = 0, unreleased = 0;
  for (int64_t n = 0; n < all->pages; n++) {
    int64_t position = all->positions[n];
    uint8_t *page = all->shadow + position;
    uint16_t mark = all->marks[n];
    if (mark) {
      if (mark == MIXED) {
        mark = copy_of(all, page);
        memset(page, 0, PAGE);
      }
      all->positions[kept] = position;
      all->bits_of[kept] = all->bits_of[n];
      all->marks[kept++] = mark;
    } else if (release) {
      unreleased += PAGE;
      if (n + 1 < all->pages && !all->marks[n + 1] && all->positions[n + 1] == position + PAGE)
        continue;
      madvise(page + PAGE - unreleased, unreleased, MADV_REMOVE);
      unreleased = 0;
    }
  }
  all->clean = all->pages - kept;
  all->pages = kept;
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

// Whether a page is like the one before it, which held nothing but these rows. `open` is the start
// of a run that has not ended, or else -1.
static int repeats(const struct harvest *all, int64_t page, const struct rows *rows, int64_t open) {
  const uint64_t *bits = all->bits_of[page], *before = all->bits_of[page - 1];
  int64_t at = all->positions[page], next = rows->start + rows->count * rows->pitch;
  return rows->count > 1 && PAGE % rows->pitch == 0 && rows->start <= at - PAGE &&
         (open < 0 ? next >= at : open == next && at - open <= rows->width) &&
         all->positions[page - 1] == at - PAGE && bits && before && !memcmp(bits, before, PAGE / 8);
}

// Describes some pages as evenly spaced rows. Returns how many sets, or -1 if `most` will not do.
int64_t as_rows(const struct harvest *all, int64_t first, int64_t last, struct rows *rows,
                int64_t most) {
  struct grouping found = {rows, 0, most};
  uint64_t inside = 0;
  int64_t start = 0;
  for (int64_t page = first; page < last; page++) {
    int64_t at = all->positions[page];
    const uint64_t *bits = all->bits_of[page];
    if (!bits) {
      if (!inside) start = at;
      inside = 1;
    } else if (found.count && repeats(all, page, rows + found.count - 1, inside ? start : -1)) {
      rows[found.count - 1].count += PAGE / rows[found.count - 1].pitch;
      start += PAGE;
    } else {
      for (int word = 0; word < WORDS; word++)
        for (uint64_t edges = bits[word] ^ (bits[word] << 1 | inside); edges; edges &= edges - 1) {
          int64_t edge = at + 64 * word + __builtin_ctzll(edges);
          if ((inside ^= 1)) start = edge;
          else if (!add_run(&found, start, edge)) return -1;
        }
    }
    if (inside && (page + 1 == last || all->positions[page + 1] != at + PAGE)) {
      if (!add_run(&found, start, at + PAGE)) return -1;
      inside = 0;
    }
  }
  return found.count;
}

// Returns 4 if some pages were touched only in whole words of that size, or else 1.
int grain_of(const struct harvest *all, int64_t first, int64_t last) {
  for (int64_t page = first; page < last; page++) {
    const uint64_t *bits = all->bits_of[page];
    uint64_t uneven = 0;
    for (int word = 0; bits && word < WORDS; word++) uneven |= bits[word] ^ bits[word] >> 1;
    if (uneven & 0x7777777777777777) return 1;
  }
  return 4;
}

static uint16_t every_fourth_bit(uint64_t bits) {
  bits &= 0x1111111111111111;
  bits = (bits | bits >> 3) & 0x0303030303030303;
  bits = (bits | bits >> 6) & 0x000F000F000F000F;
  bits = (bits | bits >> 12) & 0x000000FF000000FF;
  return bits | bits >> 24;
}

// Lays the bits of some pages out in zeroed memory, as far apart as the pages are.
void as_bits(const struct harvest *all, int64_t first, int64_t last, int grain, uint16_t *out) {
  for (int64_t page = first; page < last; page++) {
    uint16_t *at = out + (all->positions[page] - all->positions[first]) / (16 * grain);
    const uint64_t *bits = all->bits_of[page];
    if (!bits) memset(at, 0xFF, PAGE / 8 / grain);
    else if (grain == 1) memcpy(at, bits, PAGE / 8);
    else for (int word = 0; word < WORDS; word++) at[word] = every_fourth_bit(bits[word]);
  }
}
