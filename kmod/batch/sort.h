/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From the keys of a request to the columns of a batch, one family at a time. */
#pragma once

#include "steps.h"

/* What sorting a request's keys by family found out. */
struct bw_sorted {
	__u32 count[BW_FAMILIES];
	bool has_tuples;
	bool has_dhcp_port;
	bool has_invalid;
};

BW_INLINE void bw_batch_load_ipv4(struct bw_batch *batch, const __be32 *keys)
{
	const __u32 count = batch->count;

	BW_NO_OVERLAP
	for (__u32 i = 0; i < count; i++)
		batch->addr[0][i] = __be32_to_cpu(keys[i]);
}

BW_INLINE struct bw_key_words bw_batch_key(const struct bw_batch *batch, __u32 i)
{
	const __be32(*src)[BW_COLUMN] = (const void *)batch->addr;
	const __be32(*rest)[BW_COLUMN] = (const void *)batch->rest;

	return (struct bw_key_words){ { src[0][i], src[1][i], src[2][i], src[3][i] },
				      { rest[0][i], rest[1][i], rest[2][i], rest[3][i] },
				      rest[4][i],
				      rest[5][i] };
}

/* Checks whole keys, and marks those of AF_INET in @batch->word. */
BW_INLINE struct bw_sorted bw_batch_check_keys(struct bw_batch *batch)
{
	const __u32 count = batch->count;
	__u32 invalid = 0, dhcp = 0;
	__be32 kinds = 0;

	for (__u32 i = 0; i < count; i++) {
		const struct bw_key_words key = bw_batch_key(batch, i);
		const __u32 port = __be32_to_cpu(key.ports) & 0xffff;

		invalid |= !bw_words_are_valid(&key);
		dhcp |= bw_port_is_dhcp(port, BW_IPV4);
		dhcp |= bw_port_is_dhcp(port, BW_IPV6);
		kinds |= key.kind;
		batch->word[i] = bw_words_have_family(&key, AF_INET);
	}
	return (struct bw_sorted){ .has_tuples = kinds & __cpu_to_be32(0xff0000),
				   .has_dhcp_port = dhcp,
				   .has_invalid = invalid };
}

/*
 * Leaves the IPv6 sources of @batch->count keys in @batch->addr, and the others in @batch->ipv4.
 * @batch->origin is filled in if there are both.
 */
BW_INLINE struct bw_sorted bw_batch_sort(const struct bw_steps *steps, struct bw_batch *batch,
					 const char *keys, enum bloomwall_format format)
{
	const __u32 count = batch->count;
	struct bw_sorted sorted = { .has_tuples = false };
	__u32 ipv4 = 0;

	bw_batch_transpose(steps, batch, keys, bw_format_bytes(format));
	if (format == BLOOMWALL_FORMAT_KEY)
		sorted = bw_batch_check_keys(batch);
	bw_batch_read_ahead(batch);
	for (__u32 i = 0; i < count; i++) {
		const struct bw_key_words key = bw_batch_key(batch, i);
		const __u32 is_ipv4 = bw_wire_is_mapped(key.src) |
				      (format == BLOOMWALL_FORMAT_KEY ? batch->word[i] : 0);

		/* IPv4 is in the first word or, if mapped, in the last. The other is zero. */
		batch->ipv4[i] = __be32_to_cpu(key.src[0] | key.src[3]);
		BW_UNROLL(4)
		for (__u32 word = 0; word < 4; word++)
			batch->addr[word][i] = __be32_to_cpu(key.src[word]);
		batch->word[i] = is_ipv4;
		batch->found[i] = !is_ipv4;
		ipv4 += is_ipv4;
	}
	bw_batch_read_ahead(batch);
	sorted.count[BW_IPV4] = ipv4;
	sorted.count[BW_IPV6] = count - ipv4;
	if (!ipv4 || ipv4 == count)
		return sorted;
	steps->pick(batch->word, count, batch->origin[BW_IPV4]);
	steps->pick(batch->found, count, batch->origin[BW_IPV6]);
	for (__u32 i = 0; i < count - ipv4; i++) {
		const __u32 from = batch->origin[BW_IPV6][i];

		BW_UNROLL(4)
		for (__u32 word = 0; word < 4; word++)
			batch->addr[word][i] = batch->addr[word][from];
	}
	return sorted;
}
