/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The writer's side of the part of the live table that lookups read. See filter/live.h. */
#pragma once

#include "filter/live.h"
#include "lists/entry.h"

/* Where the parts of a mapped table are. */
struct chains {
	union bw_line *base;
	struct bw_live_header *header;
	uint32_t *bloom;
	uint32_t *heads;
};

struct chains chains_of(union bw_line *base);

/*
 * A record with only its key set. An entry that is no host or full tuple gets a key that no packet
 * has, so that the writer finds all entries in one way.
 */
struct bw_live_record record_for_entry(const struct entry *entry);

/* The key that a packet which hides its ports looks for, in place of this tuple. */
struct bw_live_record record_for_hidden(const struct bw_live_record *tuple);

enum bw_kind record_kind(const struct bw_live_record *record);

/* @record is a host or a full tuple. */
struct entry record_entry(const struct bw_live_record *record);

static inline struct bw_live_record *chains_record(const struct chains *chains, uint32_t line)
{
	return (struct bw_live_record *)(chains->base + line);
}

/* The line of the linked record with @key's key, or 0. Sets @length to the records passed. */
uint32_t chains_find(const struct chains *chains, const struct bw_live_record *key,
		     uint32_t *length);

void chains_link(const struct chains *chains, uint32_t line);
void chains_unlink(const struct chains *chains, uint32_t line);
