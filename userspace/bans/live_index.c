// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live_index.h"

#include <stdlib.h>
#include <sys/param.h>

#include "image/image.h"

#define RECORDS_PER_CHAIN 2
#define DIRECTORIES (BW_LIVE_KINDS - BW_LIVE_PREFIX)
#define DIRECTORY_BITS_FEWEST 12
#define DIRECTORY_BITS_MOST 18
#define DIRECTORY_WORDS_PER_RECORD 4
/* An IPv6 prefix that covers more /32s than this is tried for every address. */
#define CELLS_MARKED_MOST 256
/* So that at most one bit in 16 of the sieve is ever set. */
#define SIEVED_RECORDS_MOST ((1U << BW_LIVE_SIEVE_BITS) / 16)

uint32_t index_lay_out(struct bw_live_header *header, uint32_t records)
{
	const uint32_t chains = records / RECORDS_PER_CHAIN + 1;
	const uint32_t chain_lines = lines_for(chains * sizeof(uint32_t));
	uint32_t bits = DIRECTORY_BITS_FEWEST, first;

	while (bits < DIRECTORY_BITS_MOST && (1U << bits) / DIRECTORY_WORDS_PER_RECORD < records)
		bits++;
	*header = (struct bw_live_header){
		.magic = BW_LIVE_MAGIC,
		.ports_line = BW_PAGE_LINES - 1,
		.bloom = { BW_PAGE_LINES, chains },
		.heads_line = BW_PAGE_LINES + chain_lines,
		.directories_line = BW_PAGE_LINES + 2 * chain_lines,
		.directory_shift = 32 - bits,
	};
	arc4random_buf(&header->seed, sizeof(header->seed));
	first = header->directories_line + lines_for(DIRECTORIES * sizeof(uint32_t) << bits);
	if (records <= SIEVED_RECORDS_MOST) {
		header->sieve_line = first;
		first += (1U << BW_LIVE_SIEVE_BITS) / BW_LINE_BITS;
	}
	header->public_lines = roundup(first + records, BW_PAGE_LINES);
	return first;
}

static uint32_t *words_at(const union bw_line *table, uint32_t line)
{
	return (uint32_t *)(table + line);
}

static uint32_t hash_of(const union bw_line *table, const struct bw_live_key *key)
{
	return bw_live_hash(key, key->kind, index_header(table)->seed);
}

static uint32_t *head_of(const union bw_line *table, uint32_t hash)
{
	const struct bw_live_header *header = index_header(table);

	return words_at(table, header->heads_line) + bw_scale(hash, header->bloom.words);
}

static uint32_t *bloom_word_of(const union bw_line *table, uint32_t hash)
{
	const struct bw_bloom *bloom = &index_header(table)->bloom;

	return words_at(table, bloom->line) + bw_scale(hash, bloom->words);
}

static uint32_t chain_find(const union bw_line *table, uint32_t line, const void *start,
			   size_t bytes, uint32_t *length)
{
	for (*length = 0; line && memcmp(table + line, start, bytes) != 0; ++*length)
		line = index_record(table, line)->next;
	return line;
}

static void chain_push(union bw_line *table, uint32_t *head, uint32_t line)
{
	index_record(table, line)->next = *head;
	BW_RELEASE(*head, line);
}

static void chain_remove(union bw_line *table, uint32_t *link, uint32_t line)
{
	while (*link != line)
		link = &index_record(table, *link)->next;
	BW_RELEASE(*link, index_record(table, line)->next);
}

const uint32_t *index_head(const union bw_line *table, const struct bw_live_key *key)
{
	const uint32_t hash = hash_of(table, key);

	__builtin_prefetch(bloom_word_of(table, hash));
	return head_of(table, hash);
}

uint32_t index_find(const union bw_line *table, const struct bw_live_key *key, uint32_t *length)
{
	return chain_find(table, *head_of(table, hash_of(table, key)), key, sizeof(*key), length);
}

uint32_t index_find_rule(const union bw_line *table, uint32_t source, const struct bw_scope *scope,
			 uint32_t *length)
{
	return chain_find(table, index_record(table, source)->first_rule, scope, sizeof(*scope),
			  length);
}

static void set_bits(uint32_t *word, uint32_t bits)
{
	BW_RELEASE(*word, *word | bits);
}

/* Makes each address of the prefix @key try its length. */
static void mark_length(union bw_line *table, const struct bw_live_key *key)
{
	const struct bw_live_header *header = index_header(table);
	const enum bw_family family = bw_live_family(key->kind);
	const uint32_t first = key->src.word[0], spread = key->part ? 1 : key->detail;
	uint32_t *words = words_at(table, header->directories_line) +
			  bw_live_directory(header, key->kind) + key->part;

	if (family == BW_IPV4) {
		for (uint32_t cell = bw_live_cell(header, family, first);
		     cell <= bw_live_cell(header, family, first + spread - 1); cell++)
			set_bits(&words[cell], key->detail);
	} else if (spread <= CELLS_MARKED_MOST) {
		for (uint32_t i = 0; i < spread; i++)
			set_bits(&words[bw_live_cell(header, family, first + i)], key->detail);
	} else if (!(*words & key->detail)) {
		for (uint32_t cell = 0; cell <= UINT32_MAX >> header->directory_shift; cell += 4)
			set_bits(&words[cell], key->detail);
	}
}

void index_link(union bw_line *table, uint32_t line, const struct bw_live_key *key)
{
	const uint32_t hash = hash_of(table, key), sieve = index_header(table)->sieve_line;
	const uint32_t bit = bw_live_sieve_bit(&key->src);

	index_record(table, line)->key = *key;
	chain_push(table, head_of(table, hash), line);
	set_bits(bloom_word_of(table, hash), bw_bloom_mask(hash));
	if (key->kind < BW_LIVE_TUPLE && sieve)
		set_bits(words_at(table, sieve) + bit / 32, 1U << bit % 32);
	if (key->kind >= BW_LIVE_PREFIX)
		mark_length(table, key);
}

void index_link_rule(union bw_line *table, uint32_t line, uint32_t source,
		     const struct bw_scope *scope)
{
	uint32_t *ports = words_at(table, index_header(table)->ports_line);

	index_record(table, line)->scope = *scope;
	chain_push(table, &index_record(table, source)->first_rule, line);
	scope_mark_ports(scope, ports, ports + BW_PORT_BITS / 32);
}

/* The Bloom word is counted anew from the chain, so no bit outlasts the last key that needs it. */
void index_unlink(union bw_line *table, uint32_t line)
{
	const uint32_t hash = hash_of(table, &index_record(table, line)->key);
	uint32_t word = 0;

	chain_remove(table, head_of(table, hash), line);
	for (line = *head_of(table, hash); line; line = index_record(table, line)->next)
		word |= bw_bloom_mask(hash_of(table, &index_record(table, line)->key));
	BW_RELEASE(*bloom_word_of(table, hash), word);
}

void index_unlink_rule(union bw_line *table, uint32_t line, uint32_t source)
{
	chain_remove(table, &index_record(table, source)->first_rule, line);
}
