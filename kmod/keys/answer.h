/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From the keys of uapi/bloomwall.h to the lookup, and back to its answers. */
#pragma once

#include <asm/byteorder.h>
#include <linux/errno.h>
#ifdef __KERNEL__
#include <linux/socket.h>
#else
#include <sys/socket.h>
#endif

#include "keys/text.h"
#include "uapi/bloomwall.h"

_Static_assert((int)BLOOMWALL_REGION_LIVE == BW_SLOTS - 1, "the first regions are the slots");
_Static_assert(BLOOMWALL_TEXT_MAX == BW_TEXT_BYTES_MAX, "the limits on text differ");

BW_INLINE struct bw_addr bw_addr_from_wire(const __be32 word[4])
{
	return (struct bw_addr){ { __be32_to_cpu(word[0]), __be32_to_cpu(word[1]),
				   __be32_to_cpu(word[2]), __be32_to_cpu(word[3]) } };
}

/* It has no branch, because the keys of a batch may well be of mixed kinds. */
BW_INLINE bool bw_wire_is_mapped(const __be32 word[4])
{
	return !(word[0] | word[1] | (word[2] ^ __cpu_to_be32(0xffff)));
}

/* A struct bloomwall_key in whole words, which suit vectors. */
struct bw_key_words {
	__be32 src[4];
	__be32 dst[4];
	__be32 ports;
	__be32 kind; /* the family, the protocol and the reserved bytes */
};

_Static_assert(sizeof(struct bw_key_words) == sizeof(struct bloomwall_key), "the keys differ");

BW_INLINE bool bw_words_have_family(const struct bw_key_words *key, __u32 family)
{
	return (key->kind & __cpu_to_be32(0xff000000)) == __cpu_to_be32(family << 24);
}

BW_INLINE bool bw_words_are_valid(const struct bw_key_words *key)
{
	const __be32 dst_tail = key->dst[1] | key->dst[2] | key->dst[3];
	const __be32 protocol = key->kind & __cpu_to_be32(0xffffff);
	const bool is_short = !(key->src[1] | key->src[2] | key->src[3] | dst_tail);
	const bool is_alone = !(key->dst[0] | dst_tail | key->ports | protocol);
	const bool is_ipv4 = bw_words_have_family(key, AF_INET);
	const bool is_ipv6 = bw_words_have_family(key, AF_INET6);
	const bool is_tcp = protocol == __cpu_to_be32(BW_TCP << 16);
	const bool is_udp = protocol == __cpu_to_be32(BW_UDP << 16);

	return (is_ipv6 | (is_ipv4 & is_short)) & (is_alone | is_tcp | is_udp);
}

BW_INLINE bool bw_key_is_valid(const struct bloomwall_key *key)
{
	return bw_words_are_valid((const void *)key);
}

/* @key is valid. Its source may be a mapped one. */
BW_INLINE struct bw_flow bw_flow_of_key(const struct bloomwall_key *key)
{
	return (struct bw_flow){
		.src = bw_addr_from_wire(key->src),
		.dst = bw_addr_from_wire(key->dst),
		.src_port = __be16_to_cpu(key->src_port),
		.dst_port = __be16_to_cpu(key->dst_port),
		.protocol = key->protocol,
		.family = key->family == AF_INET ? BW_IPV4 : BW_IPV6,
		.flags = key->protocol ? BW_FLOW_PORTS : 0,
	};
}

BW_INLINE int bw_flow_from_key(struct bw_flow *flow, const struct bloomwall_key *key)
{
	if (!bw_key_is_valid(key))
		return -EINVAL;
	*flow = bw_flow_of_key(key);
	bw_flow_unmap(flow);
	return 0;
}

BW_INLINE struct bloomwall_answer bw_answer(struct bw_verdict verdict)
{
	static const struct bloomwall_answer answers[] = {
		[BW_ALLOWED] = { .flags = BLOOMWALL_ANSWER_ALLOWED },
		[BW_COUNTED] = { .flags = BLOOMWALL_ANSWER_COUNT_ONLY },
		[BW_BANNED] = { .verdict = BLOOMWALL_BLOCKED, .flags = BLOOMWALL_ANSWER_BANNED },
		[BW_APPROXIMATE] = { .verdict = BLOOMWALL_MAYBE },
		[BW_LISTED] = { .verdict = BLOOMWALL_BLOCKED },
	};
	struct bloomwall_answer answer = answers[verdict.outcome];

	answer.list = verdict.list;
	return answer;
}

/* The answer to @evidence as one word, from which compilers make code with no branches. */
BW_INLINE __u32 bw_answer_word(struct bw_evidence evidence)
{
	const struct bw_flow no_flow = { .flags = 0 };
	const struct bloomwall_answer answer = bw_answer(bw_decide(&evidence, &no_flow));
	__u32 word;

	memcpy(&word, &answer, sizeof(word));
	return word;
}

BW_INLINE size_t bw_format_bytes(enum bloomwall_format format)
{
	switch (format) {
	case BLOOMWALL_FORMAT_KEY:
		return sizeof(struct bloomwall_key);
	case BLOOMWALL_FORMAT_IPV4:
		return sizeof(__be32);
	case BLOOMWALL_FORMAT_IPV6:
		return 4 * sizeof(__be32);
	case BLOOMWALL_FORMAT_TEXT:
		return sizeof(struct bloomwall_text);
	}
	return 0;
}

BW_INLINE int bw_text_check(const struct bloomwall_text *text)
{
	if (text->reserved)
		return -EINVAL;
	return text->length > BLOOMWALL_TEXT_MAX ? -E2BIG : 0;
}

BW_INLINE bool bw_filter_is_loaded(const struct bw_filter *filter)
{
	return filter->slot[BW_SLOT_LISTS].base || filter->slot[BW_SLOT_LIVE].base;
}

BW_INLINE __u64 bw_filter_generation(const struct bw_filter *filter)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);

	return header ? header->generation : 0;
}

/* How much of a slot its readers need and may see: whole pages, at least the header's. */
BW_INLINE __u64 bw_slot_bytes(const struct bw_view *view, enum bw_slot slot)
{
	__u32 lines;

	if (!view->base)
		return 0;
	if (slot == BW_SLOT_LIVE)
		lines = BW_ACQUIRE(bw_view_live_header(view)->public_lines);
	else
		lines = BW_ACQUIRE(bw_view_header(view)->lines);
	if (lines > view->lines)
		lines = view->lines;
	return (__u64)(lines < BW_PAGE_LINES ? 1 : lines / BW_PAGE_LINES) * BW_PAGE_BYTES;
}

static inline void bw_describe(const struct bw_filter *filter, struct bloomwall_info *info)
{
	const struct bw_header *header = bw_view_header(&filter->slot[BW_SLOT_LISTS]);

	info->generation = bw_filter_generation(filter);
	info->lists = header ? header->lists.count : 0;
	info->layout = BW_IMAGE_VERSION;
	for (int slot = 0; slot < BW_SLOTS; slot++)
		info->bytes[slot] = bw_slot_bytes(&filter->slot[slot], slot);
}

static inline int bw_describe_list(const struct bw_filter *filter, struct bloomwall_list *list)
{
	const struct bw_view *view = &filter->slot[BW_SLOT_LISTS];
	const struct bw_header *header = bw_view_header(view);
	const __u32 lines = sizeof(struct bw_list_info) / BW_LINE_BYTES;
	const struct bw_list_info *info;
	__u32 line;

	if (!header || list->number - 1 >= header->lists.count)
		return -ENOENT;
	line = header->lists.line + (list->number - 1) * lines;
	info = (const void *)bw_view_line(view, line);
	if (!info || !bw_view_line(view, line + lines - 1))
		return -ENOENT;
	list->mode = info->mode % BW_MODES;
	list->generation = header->generation;
	list->entries = info->entries;
	memcpy(list->name, info->name, sizeof(list->name));
	list->name[sizeof(list->name) - 1] = '\0';
	return 0;
}
