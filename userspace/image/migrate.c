// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Format 3 differs from today's only in its header. Format 2 also had other exact tables. It hashed
 * with permutations and kept each hash, less what its bucket implies. So the keys can be worked out
 * again, and go into new tables.
 */
#include "image/migrate.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "image/tables.h"

/* IPv4 hosts were in lines of 16 sorted slots that spilled as the wide ones do... */
#define NARROW_SLOTS 16
#define NARROW_LINES 4
/* ...and those of one large list in buckets of 8 low halves, described by @packed. */
#define PACKED_SLOTS 8
enum {
	PACKED_LINE,
	PACKED_BUCKETS,
	PACKED_CLASS
};

#define ATTEMPTS 16

/* The portable fields of the header of formats 2 and 3. Those from @salt on are format 3's. */
struct stored_header {
	uint64_t magic;
	uint32_t version;
	uint32_t lines;
	uint64_t seed;
	struct bw_bloom bloom;
	struct bw_ranges ranges;
	uint32_t packed[3];
	struct bw_table table[BW_TABLES];
	struct bw_scoped scoped;
	struct bw_extent lists;
	uint32_t portless;
	struct {
		uint32_t kinds, line, lines, line_bits, hashes, key_lines;
		uint64_t keys;
	} approx;
	uint64_t checksum;
	uint64_t built;
	uint32_t portable_lines;
	uint8_t of_the_host[2204];
	uint64_t salt[3];
	struct bw_lanes lanes;
	uint32_t pilots_line;
	struct bw_extent zones;
	struct bw_extent destinations;
	uint32_t unused;
};

_Static_assert(sizeof(struct stored_header) == 2648, "a part of the stored header has changed");
_Static_assert(offsetof(struct stored_header, checksum) == offsetof(struct bw_header, checksum),
	       "a file is checked before it is migrated");

struct migration {
	const struct bw_view *old;
	const struct stored_header *header;
	struct host4_key *hosts;
	struct wide_key *keys[BW_TABLES];
	uint32_t count[BW_TABLES];
};

/* Today's header for the fields that both formats have. */
static struct bw_header header_of(const struct stored_header *old)
{
	struct bw_header header = {
		.magic = old->magic,
		.version = BW_IMAGE_VERSION,
		.lines = old->portable_lines,
		.seed = old->seed,
		.bloom = old->bloom,
		.ranges = old->ranges,
		.scoped = old->scoped,
		.lists = old->lists,
		.portless = old->portless,
		.approx = { .kinds = old->approx.kinds,
			    .line = old->approx.line,
			    .lines = old->approx.lines,
			    .line_bits = old->approx.line_bits,
			    .hashes = old->approx.hashes,
			    .key_lines = old->approx.key_lines,
			    .scattered = old->approx.kinds != 0,
			    .keys = old->approx.keys },
		.checksum = old->checksum,
		.built = old->built,
		.portable_lines = old->portable_lines,
	};

	memcpy(header.table, old->table, sizeof(header.table));
	return header;
}

/* Rewrites a header page of format 3 where it lies. */
static void migrate_header(union bw_line *page)
{
	const struct stored_header *old = (const void *)page;
	struct bw_header header = header_of(old);

	memcpy(header.salt, old->salt, sizeof(header.salt));
	header.lanes = old->lanes;
	header.pilots_line = old->pilots_line;
	header.zones = old->zones;
	header.destinations = old->destinations;
	memset(page, 0, BW_PAGE_BYTES);
	memcpy(page, &header, sizeof(header));
}

/* @lines lines that start with a copy of @old's portable part, or NULL. */
static union bw_line *copy_portable(const struct bw_view *old, uint64_t lines)
{
	const struct stored_header *header = (const void *)old->base;
	union bw_line *image = mmap(NULL, lines * BW_LINE_BYTES, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (image == MAP_FAILED)
		return NULL;
	madvise(image, lines * BW_LINE_BYTES, MADV_HUGEPAGE);
	return memcpy(image, old->base, (size_t)header->portable_lines * BW_LINE_BYTES);
}

static int migrate_format3(const struct bw_view *old, struct bw_view *fresh)
{
	const struct stored_header *header = (const void *)old->base;
	const struct bw_extent inner = header->destinations;
	union bw_line *image;

	if (header->portable_lines % BW_PAGE_LINES ||
	    (inner.count &&
	     (!inner.line || inner.line % BW_PAGE_LINES || inner.line >= header->portable_lines)))
		return -EBADMSG;
	image = copy_portable(old, header->portable_lines);
	if (!image)
		return -ENOMEM;
	migrate_header(image);
	if (inner.count)
		migrate_header(image + inner.line);
	*fresh = (struct bw_view){ image, header->portable_lines };
	return 0;
}

static uint64_t unshift(uint64_t x, unsigned int bits)
{
	for (; bits < 64; bits *= 2)
		x ^= x >> bits;
	return x;
}

/* The inverses of bw_hash_ipv4() and bw_mix(). */
static uint32_t unhash_ipv4(uint32_t hash, uint64_t seed)
{
	const uint32_t x = unshift(hash, 16) * odd_inverse(BW_MIX32_SECOND) - (seed >> 32);

	return (uint32_t)(unshift(x, 15) * odd_inverse(BW_MIX32_FIRST)) ^ (uint32_t)seed;
}

static uint64_t unmix(uint64_t x)
{
	x = unshift(x, 32) * odd_inverse(BW_MIX64_SECOND);
	return unshift(unshift(x, 29) * odd_inverse(BW_MIX64_FIRST), 32);
}

static bool lies_inside(const struct migration *m, uint32_t line, uint64_t lines)
{
	return line >= BW_PAGE_LINES && lines && line + lines <= m->header->portable_lines;
}

static uint64_t table_lines(const struct bw_table *table, uint32_t index)
{
	return table->buckets + (index == BW_HOST4 ? NARROW_LINES : BW_WIDE_LINES) - 1ULL;
}

static bool is_plausible(const struct migration *m)
{
	const struct stored_header *header = m->header;
	const uint32_t *packed = header->packed;

	if (packed[PACKED_LINE] &&
	    (!header->table[BW_HOST4].line || packed[PACKED_BUCKETS] <= UINT16_MAX ||
	     !lies_inside(m, packed[PACKED_LINE], howmany(packed[PACKED_BUCKETS] + 0ULL, 4))))
		return false;
	for (uint32_t index = 0; index < BW_TABLES; index++) {
		const struct bw_table *table = &header->table[index];

		if (table->line &&
		    (!table->buckets || table->class_bits - 1 >= 26 ||
		     table->keys > (uint64_t)header->portable_lines * 32 ||
		     !lies_inside(m, table->line, table_lines(table, index)) ||
		     !lies_inside(m, header->bloom.line, howmany(header->bloom.words + 0ULL, 16))))
			return false;
	}
	return true;
}

/*
 * A slot has only the low bits of a hash. The whole is the first number with those bits, counting
 * from the earliest bucket whose keys can spill into @line.
 */
static uint64_t slot_hash(const struct bw_table *table, uint64_t line, uint32_t reach,
			  uint64_t slot)
{
	const uint64_t start = bucket_start(line < reach ? 0 : line - reach + 1, table->buckets)
			       << 32;

	return start + ((slot - (start << table->class_bits)) >> table->class_bits);
}

static bool add_host(struct migration *m, uint32_t hash, uint32_t class)
{
	if (m->count[BW_HOST4] == m->header->table[BW_HOST4].keys)
		return false;
	m->hosts[m->count[BW_HOST4]++] =
		(struct host4_key){ unhash_ipv4(hash, m->header->seed), class };
	return true;
}

static bool read_hosts(struct migration *m)
{
	const struct bw_table *table = &m->header->table[BW_HOST4];
	const uint32_t *slots = (const uint32_t *)(m->old->base + table->line);
	const uint32_t *packed = m->header->packed, classes = (1U << table->class_bits) - 1;
	const uint64_t halves =
		packed[PACKED_LINE] ? packed[PACKED_BUCKETS] * 1ULL * PACKED_SLOTS : 0;

	for (uint64_t i = 0; i < table_lines(table, BW_HOST4) * NARROW_SLOTS; i++) {
		const uint64_t slot = (uint64_t)(slots[i] & ~classes) << 32;

		if (slots[i] & classes &&
		    !add_host(m, slot_hash(table, i / NARROW_SLOTS, NARROW_LINES, slot) >> 32,
			      slots[i] & classes))
			return false;
	}
	for (uint64_t i = 0; i < halves; i++) {
		const uint16_t half = ((const uint16_t *)(m->old->base + packed[PACKED_LINE]))[i];
		const uint64_t start = bucket_start(i / PACKED_SLOTS, packed[PACKED_BUCKETS]);
		const uint64_t hash = start + (uint16_t)(half - start);

		if (hash < bucket_start(i / PACKED_SLOTS + 1, packed[PACKED_BUCKETS]) &&
		    (!packed[PACKED_CLASS] || packed[PACKED_CLASS] >> 26 ||
		     !add_host(m, hash, packed[PACKED_CLASS])))
			return false;
	}
	return true;
}

static bool read_wide(struct migration *m, uint32_t index)
{
	const struct bw_table *table = &m->header->table[index];

	for (uint64_t i = 0; i < table_lines(table, index) * BW_WIDE_SLOTS; i++) {
		const struct bw_wide_bucket *bucket =
			&m->old->base[table->line + i / BW_WIDE_SLOTS].wide;
		const uint64_t slot = bucket->slot[i % BW_WIDE_SLOTS];
		const uint32_t class = slot & ((1U << table->class_bits) - 1);
		const struct bw_key key = { slot_hash(table, i / BW_WIDE_SLOTS, BW_WIDE_LINES,
						      slot),
					    bucket->rest[i % BW_WIDE_SLOTS] };

		if (class && m->count[index] == table->keys)
			return false;
		if (class)
			m->keys[index][m->count[index]++] = wide_key_of(key, class);
	}
	return true;
}

static int read_keys(struct migration *m)
{
	for (uint32_t index = 0; index < BW_TABLES; index++) {
		const struct bw_table *table = &m->header->table[index];
		void *room;

		if (!table->line)
			continue;
		room = calloc(table->keys + 1ULL,
			      index == BW_HOST4 ? sizeof(*m->hosts) : sizeof(**m->keys));
		if (!room)
			return -ENOMEM;
		if (index == BW_HOST4)
			m->hosts = room;
		else
			m->keys[index] = room;
		if (!(index == BW_HOST4 ? read_hosts(m) : read_wide(m, index)) ||
		    m->count[index] != table->keys)
			return -EBADMSG;
	}
	return 0;
}

static int by_hash(const void *left, const void *right)
{
	const struct wide_key *a = left, *b = right;
	const uint64_t x = (uint64_t)a->high << 32 | a->low, y = (uint64_t)b->high << 32 | b->low;

	return (x > y) - (x < y);
}

/* Fills a wide table again where it lies. @sorted has room for its keys. */
static bool rehash(const struct migration *m, uint32_t index, union bw_line *image,
		   struct wide_key *sorted)
{
	const struct bw_header *header = (const void *)image;
	const bool salted = index == BW_HOST6 || index == BW_TUPLE4 || index == BW_PAIRS4;

	for (uint32_t i = 0; i < m->count[index]; i++) {
		const struct wide_key key = m->keys[index][i];
		const uint64_t other =
			unmix((uint64_t)key.high << 32 | key.low) ^ bw_mix(key.rest ^ header->seed);

		sorted[i] = salted ?
				    wide_key_of(bw_key_salted(header, key.rest, other), key.class) :
				    key;
		if (index < BW_KINDS)
			bloom_add(&header->bloom, image, sorted[i].high);
	}
	if (!salted)
		return true;
	qsort(sorted, m->count[index], sizeof(*sorted), by_hash);
	for (uint32_t i = 1; i < m->count[index]; i++)
		if (!by_hash(&sorted[i - 1], &sorted[i]))
			return false;
	return wide_fill(&header->table[index], sorted, image + header->table[index].line);
}

static int fill(const struct migration *m, union bw_line *image)
{
	const struct bw_header *header = (const void *)image;

	for (uint32_t index = 0; index < BW_TABLES; index++)
		if (header->table[index].line)
			memset(image + header->bloom.line, 0,
			       header->bloom.words * sizeof(uint32_t));
	if (m->hosts && !hosts4_fill(header, m->hosts, image + header->table[BW_HOST4].line))
		return -EAGAIN;
	for (uint32_t i = 0; i < m->count[BW_HOST4]; i++)
		bloom_add(&header->bloom, image,
			  bw_host4_hash(&header->lanes, m->hosts[i].addr, 0));
	for (uint32_t index = BW_HOST6; index < BW_TABLES; index++) {
		struct wide_key *sorted = calloc(m->count[index] + 1ULL, sizeof(*sorted));
		const bool fits = sorted && (!m->keys[index] || rehash(m, index, image, sorted));
		const int err = sorted ? -EAGAIN : -ENOMEM;

		free(sorted);
		if (!fits)
			return err;
	}
	return 0;
}

/* The IPv4 hosts' new table follows the old image. */
static int attempt_once(const struct migration *m, uint32_t attempt, struct bw_view *fresh)
{
	struct bw_header header = header_of(m->header);
	uint64_t lines = m->header->portable_lines;
	union bw_line *image;
	int err;

	salts_draw(&header);
	if (m->hosts) {
		struct bw_table *table = &header.table[BW_HOST4];

		table->line = lines;
		table->class_bits =
			MAX(table->class_bits,
			    32U - __builtin_clz(m->header->packed[PACKED_CLASS] % (1U << 26) | 1));
		lines += hosts4_plan(&header, attempt);
	}
	lines = roundup(lines, BW_PAGE_LINES);
	if (lines > BW_IMAGE_LINES_MAX)
		return -ENOMEM;
	header.lines = header.portable_lines = lines;
	image = copy_portable(m->old, lines);
	if (!image)
		return -ENOMEM;
	memset(image, 0, BW_PAGE_BYTES);
	memcpy(image, &header, sizeof(header));
	err = fill(m, image);
	if (err)
		munmap(image, lines * BW_LINE_BYTES);
	else
		*fresh = (struct bw_view){ image, lines };
	return err;
}

static int migrate_format2(const struct bw_view *old, struct bw_view *fresh)
{
	struct migration m = { .old = old, .header = (const void *)old->base };
	int err = is_plausible(&m) ? read_keys(&m) ?: -EAGAIN : -EBADMSG;

	for (uint32_t attempt = 0; err == -EAGAIN && attempt < ATTEMPTS; attempt++)
		err = attempt_once(&m, attempt, fresh);
	free(m.hosts);
	for (uint32_t index = 0; index < BW_TABLES; index++)
		free(m.keys[index]);
	return err == -EAGAIN ? -EBADMSG : err;
}

int image_migrate(const struct bw_view *old, struct bw_view *fresh)
{
	const struct stored_header *header = (const void *)old->base;

	if (header->portable_lines > old->lines || header->portable_lines < BW_PAGE_LINES)
		return -EBADMSG;
	return header->version == 2 ? migrate_format2(old, fresh) : migrate_format3(old, fresh);
}
