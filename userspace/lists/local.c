// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/local.h"

#include "filter/local.h"

static const struct {
	enum bw_family family;
	uint32_t word;
	uint32_t length;
} blocks_known[] = {
#define BLOCK(family, word, length) { family, word, length },
	BW_LOCAL_BLOCKS(BLOCK)
#undef BLOCK
};

_Static_assert(ARRAY_SIZE(blocks_known) == LOCAL_BLOCKS, "LOCAL_BLOCKS is out of step");

struct entry local_block(unsigned int index)
{
	const enum bw_family family = blocks_known[index].family;
	const struct bw_addr first = { { blocks_known[index].word } };

	return entry_from_span(prefix_span(&first, blocks_known[index].length, family), family);
}

/* A quick test on the first word alone, which settles nearly every entry. */
static bool may_touch(const struct bw_span *span, enum bw_family family, unsigned int index)
{
	const uint32_t first = blocks_known[index].word, length = blocks_known[index].length;
	const uint32_t last = length < 32 ? first | UINT32_MAX >> length : first;

	return blocks_known[index].family == family && span->first.word[0] <= last &&
	       span->last.word[0] >= first;
}

struct local_touch local_touch(const struct bw_span *span, enum bw_family family,
			       const struct list_options *options)
{
	struct local_touch touch = { 0, 0 };

	for (unsigned int i = 0; i < LOCAL_BLOCKS && !options->bogons; i++) {
		struct entry block;

		if (!may_touch(span, family, i))
			continue;
		block = local_block(i);
		if (!span_overlaps(span, &block.src))
			continue;
		if (options->fetched || span_covers(span, &block.src))
			touch.spared |= 1U << i;
		else
			touch.honoured |= 1U << i;
	}
	return touch;
}

unsigned int local_cut(const struct bw_span *span, enum bw_family family, uint32_t blocks,
		       struct bw_span pieces[LOCAL_BLOCKS + 1])
{
	struct bw_span rest = *span;
	unsigned int count = 0;

	for (; blocks; blocks &= blocks - 1) {
		const struct bw_span block = local_block(__builtin_ctz(blocks)).src;

		if (bw_addr_less(&rest.first, &block.first))
			pieces[count++] = (struct bw_span){
				rest.first,
				addr_from_number(addr_number(&block.first, family) - 1, family)
			};
		if (!bw_addr_less(&block.last, &rest.last))
			return count;
		rest.first = addr_from_number(addr_number(&block.last, family) + 1, family);
	}
	pieces[count++] = rest;
	return count;
}

struct spans local_complement(const struct list *list, enum bw_family family)
{
	const struct bw_span everything = prefix_span(&(struct bw_addr){ { 0 } }, 0, family);
	AUTO_SPANS struct spans all = { .family = family }, kept = { .family = family };

	spans_add(&all, &everything);
	spans_add_list(&kept, list);
	for (unsigned int i = 0; i < LOCAL_BLOCKS && !list->options.bogons; i++) {
		const struct entry block = local_block(i);

		if (block.family == family)
			spans_add(&kept, &block.src);
	}
	spans_merge(&kept);
	return spans_subtract(&all, &kept);
}
