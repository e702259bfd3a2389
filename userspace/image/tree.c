// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/tree.h"

#include <sys/param.h>

#include "base/error.h"
#include "filter/tree.h"

#define DIRECTORY_BITS_MAX 16
/* The room for all fine grids. IPv4 gets less, as its traffic spreads over all of them. */
#define FINE_GRID_WORDS(family) ((family) == BW_IPV4 ? 384U << 10 : 1U << 20)
/* A fine grid has up to 2^(FINE_GRID_SLACK + 1) cells for each segment. */
#define FINE_GRID_SLACK 7

/* The values of one address word up to @last, and the subtree that serves them. */
struct segment {
	uint32_t last;
	uint32_t ref;
	uint32_t depth;
};

static struct segment leaf(uint32_t last, uint32_t class)
{
	return (struct segment){ last, class << 2, 0 };
}

/* Puts neighbouring segments under as few nodes as will hold them. */
static struct segment pack(struct image *image, const struct segment *segments, size_t count,
			   uint32_t word)
{
	struct segment parent = { .last = segments[count - 1].last };
	size_t capacity = 1;
	struct bw_node node;
	uint32_t line;

	if (count == 1)
		return *segments;
	while (capacity * BW_NODE_WAYS < count)
		capacity *= BW_NODE_WAYS;
	line = image_alloc(image, 1);
	for (uint32_t way = 0; way < BW_NODE_WAYS; way++) {
		const size_t later_ways = BW_NODE_WAYS - 1 - way;
		const size_t take =
			MIN(capacity, count > later_ways ? count - later_ways : !!count);
		const struct segment child = take ? pack(image, segments, take, word) : leaf(0, 0);

		segments += take;
		count -= take;
		node.last[way] = count ? child.last : UINT32_MAX;
		node.ref[way] = child.ref;
		parent.depth = MAX(parent.depth, child.depth + 1);
	}
	image_line(image, line)->node = node;
	parent.ref = line << 3 | word << 1 | 1;
	return parent;
}

static bool ends_at_word(const struct bw_addr *addr, uint32_t word)
{
	while (++word < ARRAY_SIZE(addr->word))
		if (addr->word[word])
			return false;
	return true;
}

/*
 * Cuts the values of one word into segments, for steps that agree on the words before it. A value
 * that steps fall inside gets a subtree over the next word. @class holds before the first step.
 */
static void divide(struct image *image, const struct step *step, const struct step *end,
		   uint32_t word, uint32_t class, struct vec *segments)
{
	uint64_t open = 0;

	while (step < end) {
		const uint32_t value = step->first.word[word];
		const struct step *next = step + 1;

		while (next < end && next->first.word[word] == value)
			next++;
		if (value > open)
			*vec_push(segments, struct segment) = leaf(value - 1, class);
		open = value;
		if (!ends_at_word(&next[-1].first, word)) {
			AUTO_VEC struct vec inner = { 0 };
			struct segment subtree;

			divide(image, step, next, word + 1, class, &inner);
			subtree = pack(image, inner.items, inner.count, word + 1);
			subtree.last = value;
			*vec_push(segments, struct segment) = subtree;
			open++;
		}
		class = next[-1].class;
		step = next;
	}
	if (open <= UINT32_MAX)
		*vec_push(segments, struct segment) = leaf(UINT32_MAX, class);
}

/* The values of the first word from @first on that share their top 32 - @shift bits. */
struct cell {
	uint64_t first;
	uint32_t shift;
	const struct segment *from;
	size_t count;
};

/* The cell at @first, whose segments begin at @from or later. */
static struct cell cell_at(const struct segment *from, uint64_t first, uint32_t shift)
{
	struct cell cell = { first, shift, from, 1 };

	while (cell.from->last < first)
		cell.from++;
	while (cell.from[cell.count - 1].last < first + (1ULL << shift) - 1)
		cell.count++;
	return cell;
}

static uint32_t bit_length(size_t count)
{
	return 64 - __builtin_clzll(count);
}

/*
 * The bits that index @cell's grid, or 0 for no grid. A @fine grid tells all segments apart, and
 * leaves a lookup no node to search. Any other aims at one node for each cell: the walk is longer,
 * but fewer lines have to stay in the cache.
 */
static uint32_t grid_bits(const struct cell *cell, bool fine)
{
	uint32_t starts = 1U << cell->shift, needed;

	for (size_t i = 0; i + 1 < cell->count; i++)
		starts |= cell->from[i].last + 1;
	needed = cell->shift - __builtin_ctz(starts);
	if (needed <= bit_length(cell->count) + (fine ? FINE_GRID_SLACK : 0))
		return needed;
	return cell->count > BW_NODE_WAYS ? bit_length(cell->count) - 2 : 0;
}

static uint64_t grid_words(const struct vec *segments, uint32_t shift, bool fine)
{
	struct cell cell = { .from = segments->items };
	uint64_t words = 0;

	for (uint64_t first = 0; first <= UINT32_MAX; first += 1U << shift) {
		cell = cell_at(cell.from, first, shift);
		words += (1U << grid_bits(&cell, fine)) & ~1U;
	}
	return words;
}

struct writer {
	struct image *image;
	struct bw_tree tree; /* @words counts those that are in use so far */
	uint32_t depth;
};

static void write_ref(struct writer *writer, uint32_t index, uint32_t ref)
{
	((uint32_t *)image_line(writer->image, writer->tree.line))[index] = ref;
}

static uint32_t write_nodes(struct writer *writer, const struct cell *cell)
{
	const struct segment root = pack(writer->image, cell->from, cell->count, 0);

	writer->depth = MAX(writer->depth, root.depth);
	return root.ref;
}

static uint32_t write_grid(struct writer *writer, const struct cell *whole, uint32_t bits)
{
	const uint32_t offset = writer->tree.words, shift = whole->shift - bits;
	struct cell cell = *whole;

	for (uint32_t i = 0; i < 1U << bits; i++) {
		cell = cell_at(cell.from, whole->first + (i << shift), shift);
		write_ref(writer, writer->tree.words++, write_nodes(writer, &cell));
	}
	return offset << 7 | (32 - bits) << 2 | 2;
}

static void write_directory(struct writer *writer, const struct vec *segments,
			    enum bw_family family)
{
	const uint32_t bits = MIN(bit_length(segments->count) + 4, DIRECTORY_BITS_MAX);
	const bool fine = grid_words(segments, 32 - bits, true) <= FINE_GRID_WORDS(family);
	const uint64_t wanted = (1U << bits) + grid_words(segments, 32 - bits, fine);
	const uint32_t words = MIN(wanted, BW_TREE_WORDS_MAX);
	struct cell cell = { .from = segments->items };
	struct bw_tree *tree = &writer->tree;

	*tree = (struct bw_tree){ .shift = 32 - bits, .words = 1U << bits };
	tree->line = image_alloc(writer->image, lines_for(words * sizeof(uint32_t)));
	for (uint32_t i = 0; i < 1U << bits; i++) {
		uint32_t grid;

		cell = cell_at(cell.from, i << tree->shift, tree->shift);
		grid = grid_bits(&cell, fine);
		write_ref(writer, i,
			  grid && tree->words + (1U << grid) <= words ?
				  write_grid(writer, &cell, grid) :
				  write_nodes(writer, &cell));
	}
}

int tree_write(struct image *image, const struct vec *steps, enum bw_family family,
	       struct bw_tree *tree, struct error *error)
{
	const struct step *first = steps->items;
	AUTO_VEC struct vec segments = { 0 };
	struct writer writer = { .image = image };

	if (steps->count) {
		divide(image, first, first + steps->count, 0, 0, &segments);
		write_directory(&writer, &segments, family);
	}
	if (writer.depth > bw_tree_depth_max(family))
		return error_fail(error,
				  "the ranges are too many and too close together for one filter");
	*tree = writer.tree;
	return 0;
}
