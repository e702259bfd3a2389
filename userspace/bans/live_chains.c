// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live_chains.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define KIND_SHIFT 56
#define KEY_BYTES offsetof(struct bw_live_record, allow_until)

struct chains chains_of(union bw_line *base)
{
	struct bw_live_header *header = (struct bw_live_header *)base;

	return (struct chains){ base, header, (uint32_t *)(base + header->bloom.line),
				(uint32_t *)(base + header->heads_line) };
}

struct bw_live_record record_for_entry(const struct entry *entry)
{
	const struct bw_flow flow = entry_to_flow(entry);
	struct bw_live_record record = { .src = flow.src, .dst = flow.dst };
	XXH128_hash_t digest;

	if (entry_is_key(entry)) {
		record.service = bw_live_service(&flow, (flow.protocol ? BW_TUPLE4 : BW_HOST4) +
								flow.family);
		return record;
	}
	digest = XXH3_128bits(entry, sizeof(*entry));
	memcpy(&record.dst, &digest, sizeof(digest));
	record.service = (uint64_t)BW_KINDS << KIND_SHIFT;
	return record;
}

enum bw_kind record_kind(const struct bw_live_record *record)
{
	return record->service >> KIND_SHIFT;
}

struct bw_live_record record_for_hidden(const struct bw_live_record *tuple)
{
	const struct bw_flow hidden = { .flags = BW_FLOW_HIDDEN };

	return (struct bw_live_record){ .src = tuple->src,
					.dst = tuple->dst,
					.service = bw_live_service(&hidden, record_kind(tuple)) };
}

/* The inverse of bw_live_service(). */
static struct bw_flow record_flow(const struct bw_live_record *record)
{
	const uint8_t protocol = record->service >> 32;

	return (struct bw_flow){
		.src = record->src,
		.dst = record->dst,
		.src_port = (uint16_t)record->service,
		.dst_port = (uint16_t)(record->service >> 16),
		.protocol = protocol,
		.family = record_kind(record) % BW_FAMILIES,
		.flags = protocol ? BW_FLOW_PORTS : 0,
	};
}

struct entry record_entry(const struct bw_live_record *record)
{
	const struct bw_flow flow = record_flow(record);

	return entry_from_flow(&flow);
}

static uint32_t record_hash(const struct chains *chains, const struct bw_live_record *record)
{
	const struct bw_flow flow = record_flow(record);
	const enum bw_kind kind = record_kind(record);

	return bw_key_flow(&flow, kind < BW_TEXT ? kind : BW_TUPLE6, chains->header->seed).hash >>
	       32;
}

static uint32_t chain_of(const struct chains *chains, const struct bw_live_record *record)
{
	return bw_scale(record_hash(chains, record), chains->header->bloom.words);
}

uint32_t chains_find(const struct chains *chains, const struct bw_live_record *key,
		     uint32_t *length)
{
	uint32_t line = chains->heads[chain_of(chains, key)];

	for (*length = 0; line && memcmp(chains_record(chains, line), key, KEY_BYTES) != 0;
	     ++*length)
		line = chains_record(chains, line)->next;
	return line;
}

void chains_link(const struct chains *chains, uint32_t line)
{
	struct bw_live_record *record = chains_record(chains, line);
	const uint32_t hash = record_hash(chains, record);
	const uint32_t chain = bw_scale(hash, chains->header->bloom.words);

	record->next = chains->heads[chain];
	BW_RELEASE(chains->heads[chain], line);
	BW_RELEASE(chains->bloom[chain], chains->bloom[chain] | bw_bloom_mask(hash));
	BW_RELEASE(chains->header->kinds, chains->header->kinds | 1U << record_kind(record));
}

/* The Bloom word is counted anew from the chain, so no bit outlasts the last key that needs it. */
void chains_unlink(const struct chains *chains, uint32_t line)
{
	const uint32_t chain = chain_of(chains, chains_record(chains, line));
	uint32_t *link = &chains->heads[chain], word = 0;

	while (*link) {
		struct bw_live_record *record = chains_record(chains, *link);

		if (*link == line) {
			BW_RELEASE(*link, record->next);
		} else {
			word |= bw_bloom_mask(record_hash(chains, record));
			link = &record->next;
		}
	}
	BW_RELEASE(chains->bloom[chain], word);
}
