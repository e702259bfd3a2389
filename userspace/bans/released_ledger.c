// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/released_ledger.h"

#define UNIT 8
#define FIRST_ROW 4

struct released_header {
	uint64_t unused[4];
	uint32_t ledger_line;
};

struct released_ledger {
	uint32_t unused[2];
	uint32_t end;
};

struct released_record {
	struct bw_addr src;
	struct bw_addr dst;
	uint64_t service; /* kind << 56 | protocol << 32 | destination port << 16 | source port */
};

struct released_row {
	uint64_t until;
	uint32_t record;
	uint32_t unused[2];
	uint16_t units;
	uint8_t list;
	uint8_t has_entry;
	char rest[]; /* the entry unless the record gives it, then the owner and the note */
};

static struct entry record_entry(const struct released_record *record)
{
	const uint8_t protocol = record->service >> 32;

	return entry_from_flow(&(struct bw_flow){
		.src = record->src,
		.dst = record->dst,
		.src_port = (uint16_t)record->service,
		.dst_port = (uint16_t)(record->service >> 16),
		.protocol = protocol,
		.family = (record->service >> 56) % BW_FAMILIES,
		.flags = protocol ? BW_FLOW_PORTS : 0,
	});
}

void released_ledger_read(const union bw_line *table, struct vec *bans)
{
	const struct released_ledger *ledger =
		(const void *)(table + ((const struct released_header *)table)->ledger_line);
	const struct released_row *row;

	for (size_t at = FIRST_ROW; at < ledger->end; at += row->units) {
		struct ban ban;

		row = (const void *)((const char *)ledger + at * UNIT);
		ban = (struct ban){ .list = row->list, .until = row->until, .owner = row->rest };
		if (row->has_entry) {
			memcpy(&ban.entry, row->rest, sizeof(ban.entry));
			ban.owner += sizeof(ban.entry);
		} else {
			ban.entry = record_entry((const void *)(table + row->record));
		}
		ban.note = strchr(ban.owner, '\0') + 1;
		if (bw_in_force(ban.until))
			*vec_push(bans, struct ban) = ban;
	}
}
