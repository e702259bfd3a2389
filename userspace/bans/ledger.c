// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/ledger.h"

#include <sys/param.h>

#include "base/sort.h"

#define WORD sizeof(uint32_t)
#define ENTRY_WORDS ((sizeof(struct entry) + sizeof(struct bw_addr)) / WORD)
#define ADDR_WORDS (sizeof(struct bw_addr) / WORD)

/* With the last address as its difference from the first, most words of most entries are zero. */
union entry_words {
	struct {
		struct entry entry;
		struct bw_addr host;
	};
	uint32_t word[ENTRY_WORDS];
};

static union entry_words flip_last_address(union entry_words words)
{
	for (size_t i = 0; i < ADDR_WORDS; i++)
		words.entry.src.last.word[i] ^= words.entry.src.first.word[i];
	return words;
}

/* Writes the words that are not zero to @packed, and returns a bit for each. */
static uint32_t entry_pack(const struct ban *ban, uint32_t *packed)
{
	const union entry_words words =
		flip_last_address((union entry_words){ .entry = ban->entry, .host = ban->host });
	uint32_t present = 0;

	for (size_t i = 0; i < ENTRY_WORDS; i++) {
		if (words.word[i]) {
			*packed++ = words.word[i];
			present |= 1U << i;
		}
	}
	return present;
}

static uint32_t *row_entry_words(const struct row *row)
{
	return (uint32_t *)(row->claims + row->claim_count);
}

size_t row_bytes(const struct ban *ban, unsigned int claims)
{
	uint32_t packed[ENTRY_WORDS];

	return roundup(offsetof(struct row, claims) + claims * sizeof(struct claim) +
			       __builtin_popcount(entry_pack(ban, packed)) * WORD +
			       strlen(ban->owner) + strlen(ban->note) + 2,
		       sizeof(uint64_t));
}

struct ban row_ban(const struct row *row)
{
	const uint32_t *packed = row_entry_words(row);
	union entry_words words = { .word = { 0 } };

	for (uint32_t present = row->entry_words; present; present &= present - 1)
		words.word[__builtin_ctz(present)] = *packed++;
	return (struct ban){
		.entry = flip_last_address(words).entry,
		.list = row->list,
		.until = row->until,
		.owner = (const char *)packed,
		.note = strchr((const char *)packed, '\0') + 1,
		.host = words.host,
		.since = row->since,
		.forced = row->forced,
	};
}

#define ROW_OF(base, node, field) \
	((struct row *)((const char *)((base) + (node)) - offsetof(struct row, field)))

static struct row *row_of_claim(const uint32_t *base, uint32_t node)
{
	return (struct row *)(base + ((const struct claim *)(base + node))->row);
}

struct source_key {
	const struct ban *ban;
	enum row_match match;
};

static int compare_sources(const uint32_t *base, const void *key, uint32_t node)
{
	const struct source_key *sought = key;
	const struct ban *a = sought->ban, b = row_ban(ROW_OF(base, node, by_source));
	int order = memcmp(&a->entry, &b.entry,
			   sought->match == SAME_SOURCE ? sizeof(b.entry.src) : sizeof(b.entry));

	if (!order && sought->match >= SAME_OWNER)
		order = strcmp(a->owner, b.owner);
	if (!order && sought->match >= SAME_HOST)
		order = memcmp(&a->host, &b.host, sizeof(b.host));
	return !order && sought->match == SAME_LIST ? (int)(a->list - b.list) : order;
}

/* The node's offset tells apart those that expire together. */
struct expiry_key {
	uint64_t until;
	uint32_t node;
};

static int compare_expiry(const struct expiry_key *key, const struct row *row, uint32_t node)
{
	if (key->until != row->until)
		return key->until < row->until ? -1 : 1;
	return (key->node > node) - (key->node < node);
}

static int compare_rows(const uint32_t *base, const void *key, uint32_t node)
{
	return compare_expiry(key, ROW_OF(base, node, by_expiry), node);
}

static int compare_claims(const uint32_t *base, const void *key, uint32_t node)
{
	return compare_expiry(key, row_of_claim(base, node), node);
}

static uint64_t seed_of(const union bw_line *table)
{
	return ((const struct bw_live_header *)table)->seed;
}

static struct treap source_tree(const union bw_line *table, const struct bw_span *source)
{
	const struct ledger *ledger = ledger_of(table);
	uint32_t *base = (uint32_t *)ledger;
	uint64_t hash = seed_of(table);

	hash = bw_key_pair(bw_addr_high(&source->first), bw_addr_low(&source->first), hash).hash;
	hash = bw_mix(hash + bw_addr_high(&source->last) + bw_addr_low(&source->last));
	return (struct treap){ base,
			       base + ledger->buckets + bw_scale(hash >> 32, ledger->bucket_count),
			       seed_of(table), compare_sources };
}

static struct treap expiry_tree(const union bw_line *table, enum bw_live_list list)
{
	struct ledger *ledger = ledger_of(table);

	return (struct treap){ (uint32_t *)ledger, &ledger->by_expiry[list], seed_of(table),
			       compare_rows };
}

static struct treap claim_tree(const union bw_line *table, uint32_t line, enum bw_live_list list)
{
	struct ledger *ledger = ledger_of(table);

	return (struct treap){ (uint32_t *)ledger, &ledger_claimants(ledger, line)->tree[list - 1],
			       seed_of(table), compare_claims };
}

static void set_in_tree(const struct treap *tree, const struct treap_node *node, uint64_t until,
			bool is_in)
{
	const struct expiry_key key = { until, (const uint32_t *)node - tree->base };

	if (is_in)
		treap_insert(tree, key.node, &key);
	else
		treap_remove(tree, &key);
}

/* Puts @row into each tree that its expiry orders, or takes it out. */
static void set_ordered(union bw_line *table, const struct row *row, bool is_in)
{
	const struct ledger *ledger = ledger_of(table);
	struct treap tree = expiry_tree(table, row->list);

	if (row->until != BW_FOREVER && row < ledger_row(ledger, ledger->unscheduled))
		set_in_tree(&tree, &row->by_expiry, row->until, is_in);
	for (unsigned int i = 0; i < row->claim_count; i++) {
		tree = claim_tree(table, row->claims[i].record, row->list);
		set_in_tree(&tree, &row->claims[i].node, row->until, is_in);
	}
}

struct row *ledger_append(union bw_line *table, const struct ban *ban, struct row *old,
			  const uint32_t *records, unsigned int count)
{
	const struct treap tree = source_tree(table, &ban->entry.src);
	struct ledger *ledger = ledger_of(table);
	struct row *row = ledger_row(ledger, ledger->end);
	uint32_t *packed;

	row->until = ban->until;
	row->since = ban->since;
	row->forced = ban->forced;
	row->words = row_bytes(ban, count) / WORD;
	row->list = ban->list;
	row->claim_count = count;
	for (unsigned int i = 0; i < count; i++)
		row->claims[i] = (struct claim){ .record = records[i], .row = ledger->end };
	packed = row_entry_words(row);
	row->entry_words = entry_pack(ban, packed);
	stpcpy(stpcpy((char *)(packed + __builtin_popcount(row->entry_words)), ban->owner) + 1,
	       ban->note);
	BW_RELEASE(ledger->end, ledger->end + row->words);

	if (old)
		ledger_set_until(table, old, 0);
	treap_insert(&tree, (uint32_t *)&row->by_source - tree.base,
		     &(struct source_key){ ban, SAME_LIST });
	set_ordered(table, row, true);
	ledger->rows[row->list]++;
	ledger->claims[row->list] += count;
	return row;
}

void ledger_set_until(union bw_line *table, struct row *row, uint64_t until)
{
	const struct ban ban = row_ban(row);
	const struct treap tree = source_tree(table, &ban.entry.src);
	struct ledger *ledger = ledger_of(table);

	set_ordered(table, row, false);
	BW_RELEASE(row->until, until);
	if (until) {
		set_ordered(table, row, true);
		return;
	}
	treap_remove(&tree, &(struct source_key){ &ban, SAME_LIST });
	ledger->rows[row->list]--;
	ledger->claims[row->list] -= row->claim_count;
}

const uint32_t *ledger_bucket(const union bw_line *table, const struct bw_span *source)
{
	return source_tree(table, source).root;
}

struct row *ledger_find(const union bw_line *table, const struct ban *ban)
{
	const struct treap tree = source_tree(table, &ban->entry.src);
	const uint32_t node = treap_find(&tree, &(struct source_key){ ban, SAME_LIST });

	return node ? ROW_OF(tree.base, node, by_source) : NULL;
}

void ledger_match(const union bw_line *table, const struct ban *ban, enum row_match match,
		  struct vec *rows)
{
	const struct treap tree = source_tree(table, &ban->entry.src);
	AUTO_VEC struct vec nodes = { 0 };
	const uint32_t *node;

	treap_collect(&tree, &(struct source_key){ ban, match }, &nodes);
	vec_for_each(node, &nodes)
		*vec_push(rows, struct row *) = ROW_OF(tree.base, *node, by_source);
}

void ledger_claimants_of(const union bw_line *table, uint32_t line, struct vec *rows)
{
	AUTO_VEC struct vec nodes = { 0 };
	const uint32_t *node;

	for (enum bw_live_list list = BW_LIVE_ALLOW; list <= BW_LIVE_BAN; list++) {
		const struct treap tree = claim_tree(table, line, list);

		treap_collect(&tree, NULL, &nodes);
	}
	vec_for_each(node, &nodes)
		*vec_push(rows, struct row *) = row_of_claim((uint32_t *)ledger_of(table), *node);
}

uint64_t ledger_last_claim(const union bw_line *table, uint32_t line, enum bw_live_list list)
{
	const struct treap tree = claim_tree(table, line, list);
	const uint32_t node = treap_end(&tree, TREAP_LAST);

	return node ? row_of_claim(tree.base, node)->until : 0;
}

/* In the order of their expiries, many rows go into the tree along paths that are in the cache. */
void ledger_schedule(union bw_line *table)
{
	struct ledger *ledger = ledger_of(table);
	AUTO_VEC struct vec rows = { 0 };
	const struct timed_row {
		uint32_t roughly;
		uint32_t offset;
	} * timed;

	while (ledger->unscheduled < ledger->end) {
		const struct row *row = ledger_row(ledger, ledger->unscheduled);

		if (row->until && row->until != BW_FOREVER)
			*vec_push(&rows, struct timed_row) =
				(struct timed_row){ row->until / BW_SECOND, ledger->unscheduled };
		ledger->unscheduled += row->words;
	}
	sort_by_word(&rows, sizeof(*timed), 0);
	vec_for_each(timed, &rows) {
		const struct row *row = ledger_row(ledger, timed->offset);
		const struct treap tree = expiry_tree(table, row->list);

		set_in_tree(&tree, &row->by_expiry, row->until, true);
	}
}

struct row *ledger_next_to_expire(const union bw_line *table, enum bw_live_list list)
{
	const struct treap tree = expiry_tree(table, list);
	const uint32_t node = treap_end(&tree, TREAP_FIRST);

	return node ? ROW_OF(tree.base, node, by_expiry) : NULL;
}

uint32_t ledger_count_in_force(const union bw_line *table, enum bw_live_list list, uint64_t now)
{
	const struct treap tree = expiry_tree(table, list);

	return ledger_of(table)->rows[list] -
	       treap_count_before(&tree, &(struct expiry_key){ now, UINT32_MAX });
}
