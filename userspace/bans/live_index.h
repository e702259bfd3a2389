/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The writer's side of the part of the live table that lookups read. See filter/live.h. */
#pragma once

#include "filter/live.h"
#include "lists/entry.h"

/* Where its parts are in a table for @records records, which start at the line that it returns. */
uint32_t index_lay_out(struct bw_live_header *header, uint32_t records);

static inline struct bw_live_header *index_header(const union bw_line *table)
{
	return (struct bw_live_header *)table;
}

static inline struct bw_live_record *index_record(const union bw_line *table, uint32_t line)
{
	return (struct bw_live_record *)(table + line);
}

/* Where the search for @key begins. It also starts to fetch the key's Bloom word. */
const uint32_t *index_head(const union bw_line *table, const struct bw_live_key *key);

/* Each returns the line of a linked record, or 0 with @length set to that of the chain. */
uint32_t index_find(const union bw_line *table, const struct bw_live_key *key, uint32_t *length);
uint32_t index_find_rule(const union bw_line *table, uint32_t source, const struct bw_scope *scope,
			 uint32_t *length);

/* @line is a record that has never been used. */
void index_link(union bw_line *table, uint32_t line, const struct bw_live_key *key);
void index_link_rule(union bw_line *table, uint32_t line, uint32_t source,
		     const struct bw_scope *scope);

void index_unlink(union bw_line *table, uint32_t line);
void index_unlink_rule(union bw_line *table, uint32_t line, uint32_t source);
