/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The classes of a batch of addresses of one family. Each part of the filter is asked about all the
 * keys. A key that two parts may hold becomes BW_DOUBTFUL, so nothing here weighs one against
 * another.
 */
#pragma once

#include "rows.h"

BW_INLINE struct bw_flow bw_batch_flow(const struct bw_batch *batch, __u32 i, enum bw_family family)
{
	struct bw_flow flow = { .src = { { batch->addr[0][i] } }, .family = family };

	if (family == BW_IPV6)
		flow.src = (struct bw_addr){ { batch->addr[0][i], batch->addr[1][i],
					       batch->addr[2][i], batch->addr[3][i] } };
	return flow;
}

/* Moves each key's index in @batch->word from the directory to its cell of a grid, if it has one.
 */
BW_INLINE void bw_batch_cells(const struct bw_steps *steps, struct bw_batch *batch,
			      const __u32 *directory, __u32 shift, __u32 last)
{
	const __u32 length = bw_batch_length(batch);

	bw_for_each_group(first, length) {
		__u32 refs[BW_GROUP];

		steps->gather(directory, batch->word + first, refs);
		bw_for_each_in_group(i)
		{
			const __u32 ref = refs[i], addr = batch->addr[0][first + i];
			const __u32 index = bw_ref_is_grid(ref) ? bw_grid_index(ref, shift, addr) :
								  addr >> shift;

			batch->word[first + i] = index < last ? index : last;
		}
	}
	bw_batch_read_ahead(batch);
}

/* Turns each index in @batch->word into the reference there, and returns their union. */
BW_INLINE __u32 bw_batch_refs(const struct bw_steps *steps, struct bw_batch *batch,
			      const __u32 *directory, __u32 *classes)
{
	const __u32 length = bw_batch_length(batch);
	__u32 any = 0;

	bw_for_each_group(first, length)
		steps->gather(directory, batch->word + first, batch->word + first);
	bw_batch_read_ahead(batch);
	BW_NO_OVERLAP
	for (__u32 i = 0; i < length; i++) {
		any |= batch->word[i];
		classes[i] = bw_ref_class(batch->word[i]);
	}
	return any;
}

/* Takes the keys that are at nodes down, a level at a time. */
BW_INLINE void bw_batch_descend(const struct bw_steps *steps, struct bw_batch *batch,
				struct bw_view view, enum bw_family family, __u32 *classes)
{
	__u32 left = steps->pick(batch->word, batch->count, batch->at);

	for (__u32 depth = 0; left && depth < bw_tree_depth_max(family); depth++) {
		for (__u32 i = 0; i < left; i++) {
			const __u32 key = batch->at[i], ref = batch->word[key];
			const union bw_line *line = bw_view_line(&view, bw_ref_line(ref));
			const __u32 value =
				batch->addr[family == BW_IPV4 ? 0 : bw_ref_word(ref)][key];

			batch->word[key] = line ? steps->child(&line->node, value) : 0;
			classes[key] = bw_ref_class(batch->word[key]);
		}
		left = steps->pick(batch->word, batch->count, batch->at);
	}
	while (left)
		classes[batch->at[--left]] = 0;
}

/* bw_tree_find() for every key. If it returns false, all @classes are to be taken as 0. */
BW_INLINE bool bw_batch_walk(const struct bw_steps *steps, struct bw_batch *batch,
			     const struct bw_view *view, const struct bw_ranges *ranges,
			     enum bw_family family, __u32 *classes)
{
	const struct bw_tree *tree = &ranges->tree[family];
	const __u32 line = BW_ACQUIRE(tree->line), shift = BW_ACQUIRE(tree->shift) % 32;
	const __u32 last = BW_ACQUIRE(tree->words) - 1, length = bw_batch_length(batch);
	const __u32 *directory;
	__u32 any;

	if (!line)
		return false;
	directory = bw_batch_array(batch, view, line, last < ~0U >> shift ? 0 : last + 1ULL);
	if (!directory)
		return false;
	for (__u32 i = 0; i < length; i++)
		batch->word[i] = batch->addr[0][i] >> shift;
	if (last > ~0U >> shift)
		bw_batch_cells(steps, batch, directory, shift, last);
	any = bw_batch_refs(steps, batch, directory, classes);
	if (bw_ref_is_node(any))
		bw_batch_descend(steps, batch, *view, family, classes);
	return any;
}

/* bw_lanes_find() for the hosts in @addr. */
BW_INLINE void bw_batch_find_lanes(struct bw_batch *batch, const __u32 *addr, __u32 length,
				   const struct bw_view *view)
{
	const struct bw_table table = bw_view_header(view)->table[BW_HOST4];
	const struct bw_lanes lanes = bw_view_header(view)->lanes;
	const __u64 *buckets =
		(const void *)bw_batch_array(batch, view, table.line, 4ULL * table.buckets);

	if (!buckets)
		return;
	BW_UNROLL(2)
	for (__u32 half = 0; half < 2; half++, buckets += table.buckets) {
		for (__u32 i = 0; i < length; i++)
			batch->word[i] =
				bw_scale(bw_host4_hash(&lanes, addr[i], half), table.buckets);
#pragma GCC unroll 8
		for (__u32 i = 0; i < length; i++)
			batch->wide[half][i] = BW_RELAXED(buckets[batch->word[i]]);
	}
	for (__u32 i = 0; i < length; i++) {
		const __u64 bucket[] = { batch->wide[0][i], batch->wide[1][i] };
		const __u64 match[] = {
			bw_lanes_match(&lanes, bucket[0], bw_host4_hash(&lanes, addr[i], 0)),
			bw_lanes_match(&lanes, bucket[1], bw_host4_hash(&lanes, addr[i], 1)),
		};

		batch->found[i] = bw_lanes_class(&lanes, bucket, match);
	}
}

/* Likewise where each host has a slot. */
BW_INLINE void bw_batch_find_slots(struct bw_batch *batch, const __u32 *addr, __u32 length,
				   const struct bw_view *view)
{
	const struct bw_header *header = bw_view_header(view);
	const struct bw_lanes lanes = header->lanes;
	const __u32 words = BW_ACQUIRE(header->bloom.words);
	const __u32 size = BW_ACQUIRE(header->table[BW_HOST4].buckets);
	const __u16 *pilots = (const void *)bw_batch_array(
		batch, view, BW_ACQUIRE(header->pilots_line), (words + 1ULL) / 2);
	const __u64 *slots = (const void *)bw_batch_array(
		batch, view, BW_ACQUIRE(header->table[BW_HOST4].line), 2ULL * size);
	const struct bw_host4_slot *slot = (const void *)batch->wide[0];

	if (!pilots || !slots)
		return;
	for (__u32 i = 0; i < length; i++)
		batch->word[i] = bw_scale(bw_host4_hash(&lanes, addr[i], 0), words);
#pragma GCC unroll 8
	for (__u32 i = 0; i < length; i++)
		batch->word[i] = BW_RELAXED(pilots[batch->word[i]]);
	bw_batch_read_ahead(batch);
	for (__u32 i = 0; i < length; i++)
		batch->word[i] =
			bw_pilot_slot(bw_host4_hash(&lanes, addr[i], 0), batch->word[i], size);
#pragma GCC unroll 8
	for (__u32 i = 0; i < length; i++)
		batch->wide[0][i] = BW_RELAXED(slots[batch->word[i]]);
	for (__u32 i = 0; i < length; i++)
		batch->found[i] = slot[i].class & -(slot[i].addr == addr[i]);
}

BW_INLINE void bw_batch_find_ipv4(struct bw_batch *batch, __u32 picked, const struct bw_view *view)
{
	const __u32 *addr = picked == batch->count ? batch->addr[0] : batch->hash;
	const __u32 length = bw_whole_vectors(picked);

	if (addr == batch->hash)
		bw_compact(batch->at, picked, batch->addr[0], batch->hash);
	memset(batch->found, 0, length * sizeof(*batch->found));
	if (bw_view_header(view)->pilots_line)
		bw_batch_find_slots(batch, addr, length, view);
	else
		bw_batch_find_lanes(batch, addr, length, view);
}

/* Whether @rest completes the hash of IPv6 key @i. */
BW_INLINE __u32 bw_batch_is_rest(const struct bw_batch *batch, __u32 i, __u64 rest)
{
	return (rest >> 32 == batch->addr[0][i]) & ((__u32)rest == batch->addr[1][i]);
}

BW_INLINE void bw_batch_find_ipv6(const struct bw_steps *steps, struct bw_batch *batch,
				  __u32 picked, const struct bw_view *view)
{
	const __u32 length = bw_whole_vectors(picked);

	bw_batch_find_wide(steps, batch, picked, view, BW_HOST6);
	if (picked == batch->count) {
		for (__u32 i = 0; i < length; i++)
			batch->found[i] &= -bw_batch_is_rest(batch, i, batch->wide[1][i]);
		return;
	}
	for (__u32 i = 0; i < picked; i++)
		batch->found[i] &= -bw_batch_is_rest(batch, batch->at[i], batch->wide[1][i]);
}

/* The class of a key that has these in the tree and among the hosts. It takes no branch. */
BW_INLINE __u32 bw_class_of_both(__u32 range, __u32 host, bool hosts_settled)
{
	const __u32 in_both = -(__u32)((range != 0) & (host != 0));

	return host | (range & ~in_both) | (in_both & (hosts_settled ? 0 : BW_DOUBTFUL));
}

/* Adds the classes that were found for the @picked keys. */
BW_INLINE void bw_batch_merge(struct bw_batch *batch, __u32 picked, bool hosts_settled)
{
	const __u32 length = bw_batch_length(batch);
	__u32 *class = batch->class, any = 0;

	if (picked == batch->count && batch->has_classes) {
		for (__u32 i = 0; i < length; i++)
			class[i] = bw_class_of_both(class[i], batch -> found[i], hosts_settled);
		return;
	}
	if (picked == batch->count) {
		memcpy(class, batch->found, length * sizeof(*class));
		batch->has_classes = true;
		return;
	}
	for (__u32 i = 0; i < picked; i++)
		any |= batch->found[i];
	if (!any)
		return;
	if (!batch->has_classes) {
		bw_batch_need_classes(batch);
		for (__u32 i = 0; i < picked; i++)
			class[batch->at[i]] = batch->found[i];
		return;
	}
	for (__u32 i = 0; i < picked; i++)
		class[batch->at[i]] =
			bw_class_of_both(class[batch->at[i]], batch -> found[i], hosts_settled);
}

BW_INLINE void bw_batch_hosts(const struct bw_steps *steps, struct bw_batch *batch,
			      struct bw_view view, enum bw_family family)
{
	const struct bw_header *header = bw_view_header(&view);
	const __u32 length = bw_batch_length(batch);
	__u32 picked;

	BW_NO_OVERLAP
	for (__u32 i = 0; i < length; i++) {
		const struct bw_flow flow = bw_batch_flow(batch, i, family);
		const struct bw_key key = bw_key_exact(header, &flow, BW_HOST4 + family);

		batch->hash[i] = key.hash >> 32;
		if (family == BW_IPV6)
			batch->wide[0][i] = key.hash;
	}
	picked = bw_batch_sift(steps, batch, &view, &header->bloom, true);
	if (family == BW_IPV4)
		bw_batch_find_ipv4(batch, picked, &view);
	else
		bw_batch_find_ipv6(steps, batch, picked, &view);
	bw_batch_merge(batch, picked, header->hosts_settled);
}

BW_INLINE void bw_batch_approximate(const struct bw_steps *steps, struct bw_batch *batch,
				    const struct bw_view *view, enum bw_family family)
{
	const __u32 length = bw_batch_length(batch);

	BW_NO_OVERLAP
	for (__u32 i = 0; i < length; i++) {
		const struct bw_flow flow = bw_batch_flow(batch, i, family);

		batch->wide[0][i] =
			bw_rows_hash_flow(bw_view_header(view), &flow, BW_HOST4 + family);
	}
	bw_batch_rows(steps, batch, view);
}

/* Whether any key lies in one of the @bands. */
BW_INLINE bool bw_batch_meets(const struct bw_batch *batch, const struct bw_bands *bands)
{
	const __u32 length = bw_batch_length(batch);

	for (__u32 band = 0; band < BW_BANDS_MAX && band < bands->count; band++) {
		const __u32 first = bands->first[band];
		__u32 least = ~0U;

		BW_UNROLL(2)
		for (__u32 i = 0; i < length; i++) {
			const __u32 offset = batch->addr[0][i] - first;

			least = offset < least ? offset : least;
		}
		if (least <= bands->width[band])
			return true;
	}
	return false;
}

BW_INLINE void bw_batch_lists(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_view *view, enum bw_family family)
{
	const struct bw_header *header = bw_view_header(view);
	const __u32 length = bw_batch_length(batch);

	if (bw_batch_walk(steps, batch, view, &header->ranges, family, batch->class))
		batch->has_classes = true;
	if (header->table[BW_HOST4 + family].line)
		bw_batch_hosts(steps, batch, *view, family);
	if (header->approx.kinds & 1U << (BW_HOST4 + family))
		bw_batch_approximate(steps, batch, view, family);
	if (batch->has_classes && bw_batch_meets(batch, &header->overruled[family]) &&
	    bw_batch_walk(steps, batch, view, &header->allow, family, batch->hash)) {
		for (__u32 i = 0; i < length; i++) {
			const __u32 class = batch->class[i];

			batch->class[i] = batch->hash[i] && class ? BW_DOUBTFUL : class;
		}
	}
}

BW_INLINE void bw_batch_live_hosts(const struct bw_steps *steps, struct bw_batch *batch,
				   const struct bw_view *view, enum bw_family family)
{
	const struct bw_live_header *header = bw_view_live_header(view);
	const __u32 length = bw_batch_length(batch), kind = BW_LIVE_HOST + family;
	const __u64 seed = header->seed;
	__u32 picked;

	for (__u32 i = 0; i < length; i++) {
		const struct bw_flow flow = bw_batch_flow(batch, i, family);
		const struct bw_live_key key = bw_live_flow_key(&flow, kind);

		batch->hash[i] = bw_live_hash(&key, kind, seed);
	}
	picked = bw_batch_sift(steps, batch, view, &header->bloom, false);
	if (picked)
		bw_batch_need_classes(batch);
	while (picked)
		batch->class[batch->at[--picked]] = BW_DOUBTFUL;
}

BW_INLINE void bw_batch_live_prefixes(struct bw_batch *batch, const struct bw_view *view,
				      enum bw_family family)
{
	bw_batch_need_classes(batch);
	for (__u32 i = 0; i < batch->count; i++) {
		if (BW_UNLIKELY(bw_live_lengths(view, batch->addr[0][i], BW_LIVE_PREFIX + family)))
			batch->class[i] = BW_DOUBTFUL;
	}
}

/* For the addresses in @batch->addr, which are filled in up to bw_batch_length(). */
BW_INLINE void bw_batch_classify(const struct bw_steps *steps, struct bw_batch *batch,
				 const struct bw_filter *filter, enum bw_family family)
{
	const struct bw_live_header *live = bw_view_live_header(&filter->slot[BW_SLOT_LIVE]);
	const __u32 live_kinds = live ? BW_ACQUIRE(live->kinds) : 0;

	batch->has_classes = false;
	if (!bw_view_is_empty(&filter->slot[BW_SLOT_LISTS]))
		bw_batch_lists(steps, batch, &filter->slot[BW_SLOT_LISTS], family);
	if (live_kinds & 1U << (BW_LIVE_HOST + family))
		bw_batch_live_hosts(steps, batch, &filter->slot[BW_SLOT_LIVE], family);
	if (live_kinds & 1U << (BW_LIVE_PREFIX + family))
		bw_batch_live_prefixes(batch, &filter->slot[BW_SLOT_LIVE], family);
}
