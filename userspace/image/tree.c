// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/tree.h"

#include <sys/param.h>

#include "base/message.h"
#include "filter/tree.h"

/* The values of one address word up to @last, and the subtree that serves them. */
struct segment {
	uint32_t last;
	uint32_t ref;
	uint32_t depth;
};

static struct segment leaf(uint32_t last, uint32_t class)
{
	return (struct segment){ last, class << 1, 0 };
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

/* Most lookups should end in the directory, as long as that leaves it in the cache. */
static uint32_t directory_bits(size_t segments)
{
	const uint32_t bits = 64 - __builtin_clzll(segments);

	return MIN(MAX(bits + 1, MIN(bits + 4, 15)), 22);
}

int tree_write(struct image *image, const struct vec *steps, enum bw_family family,
	       struct bw_tree *tree)
{
	const struct step *first = steps->items;
	AUTO_VEC struct vec segments = { 0 };
	const struct segment *from;
	uint32_t bits, depth = 0;

	*tree = (struct bw_tree){ 0 };
	if (!steps->count)
		return 0;
	divide(image, first, first + steps->count, 0, 0, &segments);
	bits = directory_bits(segments.count);
	tree->shift = 32 - bits;
	tree->line = image_alloc(image, lines_for(sizeof(uint32_t) << bits));
	from = segments.items;
	for (uint32_t cell = 0; cell < 1U << bits; cell++) {
		const uint32_t last = (((uint64_t)cell + 1) << tree->shift) - 1;
		const struct segment *to = from;
		struct segment root;

		while (to->last < last)
			to++;
		root = pack(image, from, to - from + 1, 0);
		((uint32_t *)image_line(image, tree->line))[cell] = root.ref;
		depth = MAX(depth, root.depth);
		from = to + (to->last == last);
	}
	if (depth > bw_tree_depth_max(family))
		return fail("the ranges are too many and too close together for one filter");
	return 0;
}
