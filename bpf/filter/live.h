/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The table of live bans and allowances: its layout and its lookup.
 *
 * Hosts, full tuples and prefixes are keys of one chained hash table, behind a Bloom filter. A
 * directory says which prefix lengths are worth trying for an address. Port rules hang from the key
 * of their source prefix.
 *
 * One writer changes it while readers run. It fills a fresh record, links it at the head of its
 * chain, sets the Bloom bits, and stores each expiry in one write. A record is never reused, so a
 * reader may hold on to one that was unlinked. Bloom word n covers exactly chain n, which lets the
 * writer recount the word when a record leaves. The bits of directories, ports and the sieve
 * are only ever set.
 */
#pragma once

#include "bloom.h"
#include "rules.h"

#define BW_LIVE_MAGIC 0x3256494c4d4f4c42ULL /* "BLOMLIV2" on a little-endian machine */
#define BW_LIVE_CHAIN 16
#define BW_LIVE_RULES_MAX 64
#define BW_LIVE_SIEVE_BITS 18

/* A lookup returns these as bits. */
enum bw_live_list {
	BW_LIVE_ALLOW = 1,
	BW_LIVE_BAN,
};

/* Each comes in the order of enum bw_family. Those from BW_LIVE_PREFIX on have a directory. */
enum bw_live_kind {
	BW_LIVE_HOST = BW_HOST4,
	BW_LIVE_TUPLE = BW_TUPLE4,
	BW_LIVE_PREFIX = BW_LIVE_TUPLE + BW_FAMILIES,
	BW_LIVE_RULES = BW_LIVE_PREFIX + BW_FAMILIES,
	BW_LIVE_KINDS = BW_LIVE_RULES + BW_FAMILIES,
};

/* The kinds that a packet's source alone does not settle. */
#define BW_LIVE_FLOW_KINDS (3U << BW_LIVE_TUPLE | 3U << BW_LIVE_RULES)

/* It changes only just before the table is published. */
struct bw_live_header {
	__u64 magic;
	__u64 seed;
	struct bw_bloom bloom;
	__u32 heads_line;   /* for each Bloom word, the line of its chain's first record */
	__u32 kinds;	    /* bit n: it may hold keys of enum bw_live_kind n */
	__u32 public_lines; /* whole pages. Owners and notes follow, which no reader needs. */
	__u32 ports_line;   /* BW_PORT_BITS for the rules' source ports, then for the others */
	__u32 directories_line;
	__u32 directory_shift; /* each has 2^(32 - this) words */
	__u32 sieve_line;      /* 0: the table is too large for a sieve */
};

/*
 * A tuple has its protocol in @part and its ports in @detail. A prefix has its last network bit in
 * @detail, and the word of the address that this lies in in @part.
 */
struct bw_live_key {
	struct bw_addr src;
	struct bw_addr dst;
	__u16 kind;
	__u16 part;
	__u32 detail;
};

/* A key in a chain, or one of the port rules that a key of BW_LIVE_RULES starts. */
struct bw_live_record {
	union {
		struct {
			struct bw_live_key key;
			__u32 first_rule;
		};
		struct bw_scope scope;
	};
	__u32 next;
	__u64 allow_until;
	__u64 ban_until;
};

_Static_assert(sizeof(struct bw_live_record) == BW_LINE_BYTES, "a record is one line");

BW_INLINE const struct bw_live_header *bw_view_live_header(const struct bw_view *view)
{
	return bw_view_start(view);
}

BW_INLINE enum bw_family bw_live_family(__u32 kind)
{
	return kind % BW_FAMILIES;
}

BW_INLINE bool bw_live_is_tuple(__u32 kind)
{
	return kind - BW_LIVE_TUPLE < BW_FAMILIES;
}

/* A host or a tuple. A flow that hides its ports asks for the tuple with no protocol. */
BW_INLINE struct bw_live_key bw_live_flow_key(const struct bw_flow *flow, __u32 kind)
{
	const __u64 service = bw_flow_service(flow);

	if (!bw_live_is_tuple(kind))
		return (struct bw_live_key){ .src = flow->src, .kind = kind };
	return (struct bw_live_key){ flow->src, flow->dst, kind, service >> 32, (__u32)service };
}

BW_INLINE struct bw_live_key bw_live_prefix_key(const struct bw_addr *addr, __u32 kind, __u32 word,
						__u32 last_bit)
{
	struct bw_live_key key = { .kind = kind, .part = word, .detail = last_bit };

	key.src.word[0] = addr->word[0] & (word ? ~0U : -last_bit);
	if (bw_live_family(kind) == BW_IPV6) {
		key.src.word[1] = word < 1 ? 0 : addr->word[1] & (word > 1 ? ~0U : -last_bit);
		key.src.word[2] = word < 2 ? 0 : addr->word[2] & (word > 2 ? ~0U : -last_bit);
		key.src.word[3] = word < 3 ? 0 : addr->word[3] & -last_bit;
	}
	return key;
}

/* Here and below, @kind repeats the key's as a constant. BW_LIVE_PREFIX may stand for
 * BW_LIVE_RULES. */
BW_INLINE __u32 bw_live_hash(const struct bw_live_key *key, __u32 kind, __u64 seed)
{
	const __u64 rest = (__u64)key->kind << 48 | (__u64)key->part << 32 | key->detail;

	if (kind == BW_TUPLE4)
		return bw_key_pair((__u64)key->src.word[0] << 32 | key->dst.word[0], rest, seed)
			       .hash >>
		       32;
	if (kind == BW_TUPLE6)
		seed = bw_mix(
			bw_key_pair(bw_addr_high(&key->dst), bw_addr_low(&key->dst), seed).hash ^
			rest);
	else if (kind >= BW_LIVE_PREFIX)
		seed += rest * BW_GOLDEN64;
	if (bw_live_family(kind) == BW_IPV4)
		return bw_hash_ipv4(key->src.word[0], seed);
	return bw_key_pair(bw_addr_high(&key->src), bw_addr_low(&key->src), seed).hash >> 32;
}

BW_INLINE bool bw_live_key_equal(const struct bw_live_key *a, const struct bw_live_key *b,
				 __u32 kind)
{
	if (a->src.word[0] != b->src.word[0] || a->kind != b->kind)
		return false;
	if (kind >= BW_LIVE_TUPLE && (a->part ^ b->part) | (a->detail ^ b->detail))
		return false;
	return (bw_live_family(kind) == BW_IPV4 || bw_addr_equal(&a->src, &b->src)) &&
	       (!bw_live_is_tuple(kind) || bw_addr_equal(&a->dst, &b->dst));
}

/* The first word of the directory of @kind, from the start of the directories. */
BW_INLINE __u32 bw_live_directory(const struct bw_live_header *header, __u32 kind)
{
	return (kind - BW_LIVE_PREFIX) << -header->directory_shift % 32;
}

/*
 * Within a directory, the cell of the addresses that start with the word @first. It has a word for
 * each of theirs, with the last network bit of each prefix that may hold them.
 */
BW_INLINE __u32 bw_live_cell(const struct bw_live_header *header, enum bw_family family,
			     __u32 first)
{
	if (family == BW_IPV4)
		return first >> header->directory_shift % 32;
	return first * BW_GOLDEN32 >> header->directory_shift % 32 & ~3U;
}

/*
 * A small table also has a sieve, in which each host sets one bit. It is so empty that this bit
 * clears nearly every source, for a third of the work of the hash and the Bloom filter.
 */
BW_INLINE __u32 bw_live_sieve_bit(const struct bw_addr *addr)
{
	const __u32 *word = addr->word;

	return (word[0] ^ word[1] ^ word[2] ^ word[3]) * BW_GOLDEN32 >> (32 - BW_LIVE_SIEVE_BITS);
}

BW_INLINE bool bw_live_sieve_passes(const struct bw_view *view, const struct bw_addr *addr)
{
	const __u32 line = bw_view_live_header(view)->sieve_line, bit = bw_live_sieve_bit(addr);

	return !line || BW_UNLIKELY(bw_shift_down(bw_view_word(view, line, bit / 32), bit) & 1);
}

/* The writer ends a ban before the allowance that overrides it, so this reads that first. */
BW_INLINE __u32 bw_live_record_says(const struct bw_live_record *record, bool may_allow)
{
	const bool allowed = may_allow && bw_in_force(BW_ACQUIRE(record->allow_until));
	const bool banned = bw_in_force(BW_ACQUIRE(record->ban_until));

	return (allowed ? BW_LIVE_ALLOW : 0) | (banned ? BW_LIVE_BAN : 0);
}

BW_INLINE const struct bw_live_record *bw_live_seek(const struct bw_view *view,
						    const struct bw_live_key *key, __u32 kind)
{
	const struct bw_live_header *header = bw_view_live_header(view);
	const __u32 hash = bw_live_hash(key, kind, header->seed);
	__u32 at;

	if (BW_LIKELY(!bw_bloom_test(view, &header->bloom, hash)))
		return NULL;
	at = bw_view_word(view, header->heads_line, bw_scale(hash, header->bloom.words));
	for (__u64 i = 0; at && i < BW_LIVE_CHAIN; i++) {
		const struct bw_live_record *record = (const void *)bw_view_line(view, at);

		if (!record || bw_live_key_equal(&record->key, key, kind))
			return record;
		at = BW_ACQUIRE(record->next);
	}
	return NULL;
}

/*
 * The verifier can afford the three loops below only as functions of their own. Those cannot be
 * handed a view, so a BPF program defines them on its own table. They take the source by value, so
 * that a flow can stay in registers, and the kind and the word of the address as one @place. Each
 * must use all its arguments in every shape, or clang leaves unset what Linux 6.1 wants set.
 */
#ifdef __bpf__
__u32 bw_own_apply_rules(const struct bw_flow *flow, __u32 at);
__u32 bw_own_try_prefix(__u64 high, __u64 low, __u32 place, __u32 last_bit);
__u32 bw_own_try_lengths(__u64 high, __u64 low, __u32 place, __u32 last_bits,
			 const struct bw_flow *flow);
#define BW_LIVE_CALL(name, view, ...) ((void)(view), bw_own_##name(__VA_ARGS__))
#else
#define BW_LIVE_CALL(name, view, ...) bw_live_##name(view, __VA_ARGS__)
#endif

BW_INLINE __u32 bw_live_apply_rules(const struct bw_view *view, const struct bw_flow *flow,
				    __u32 at)
{
	__u32 found = 0;

	for (__u64 i = 0; at && i < BW_LIVE_RULES_MAX; i++) {
		const struct bw_live_record *rule = (const void *)bw_view_line(view, at);

		if (!rule)
			break;
		if (bw_scope_holds(&rule->scope, flow, false))
			found |= bw_live_record_says(rule, flow->flags & BW_FLOW_PORTS);
		at = BW_ACQUIRE(rule->next);
	}
	return found;
}

BW_INLINE const struct bw_live_record *bw_live_seek_prefix(const struct bw_view *view, __u64 high,
							   __u64 low, __u32 place, __u32 last_bit,
							   enum bw_family family)
{
	const struct bw_addr src = { { high >> 32, high, low >> 32, low } };
	struct bw_live_key key = bw_live_prefix_key(&src, BW_LIVE_PREFIX + family,
						    family == BW_IPV4 ? 0 : place % 4, last_bit);

	key.kind = place / 4;
	return bw_live_seek(view, &key, BW_LIVE_PREFIX + family);
}

/* Returns what the prefix says, or for BW_LIVE_RULES the line of its first rule. */
BW_INLINE __u32 bw_live_try_prefix(const struct bw_view *view, __u64 high, __u64 low, __u32 place,
				   __u32 last_bit)
{
	const struct bw_live_record *record =
		bw_live_family(place / 4) == BW_IPV4 ?
			bw_live_seek_prefix(view, high, low, place, last_bit, BW_IPV4) :
			bw_live_seek_prefix(view, high, low, place, last_bit, BW_IPV6);

	if (!record)
		return 0;
	return record->key.kind >= BW_LIVE_RULES ? BW_ACQUIRE(record->first_rule) :
						   bw_live_record_says(record, true);
}

/* @flow is NULL but for BW_LIVE_RULES. */
BW_INLINE __u32 bw_live_try_lengths(const struct bw_view *view, __u64 high, __u64 low, __u32 place,
				    __u32 last_bits, const struct bw_flow *flow)
{
	__u32 found = 0;

	for (__u64 i = 0; last_bits && i < 32; i++, last_bits &= last_bits - 1) {
		const __u32 said =
			BW_LIVE_CALL(try_prefix, view, high, low, place, last_bits & -last_bits);

		found |= flow ? BW_LIVE_CALL(apply_rules, view, flow, said) : said;
	}
	return found;
}

/* The cell of the addresses that start with the word @first, or NULL if it has no length to try. */
BW_INLINE const __u32 *bw_live_lengths(const struct bw_view *view, __u32 first, __u32 kind)
{
	const struct bw_live_header *header = bw_view_live_header(view);
	const enum bw_family family = bw_live_family(kind);
	const __u32 words = family == BW_IPV4 ? 1 : 4;
	const __u64 index = bw_live_directory(header, kind) + bw_live_cell(header, family, first);
	const __u32 *cell =
		bw_view_at(view, ((__u64)header->directories_line * 16 + index) * sizeof(*cell),
			   words * sizeof(*cell));
	__u32 any = 0;

	if (!cell)
		return NULL;
	for (__u32 word = 0; word < words; word++)
		any |= BW_ACQUIRE(cell[word]);
	return BW_LIKELY(!any) ? NULL : cell;
}

BW_INLINE __u32 bw_live_find_prefixes(const struct bw_view *view, const struct bw_flow *flow,
				      __u32 kind)
{
	const __u32 words = bw_live_family(kind) == BW_IPV4 ? 1 : 4;
	const __u32 *cell = bw_live_lengths(view, flow->src.word[0], kind);
	__u32 found = 0;

	if (!cell)
		return 0;
	for (__u32 word = 0; word < words; word++)
		found |= BW_LIVE_CALL(try_lengths, view, bw_addr_high(&flow->src),
				      bw_addr_low(&flow->src), kind * 4 + word,
				      BW_ACQUIRE(cell[word]), kind >= BW_LIVE_RULES ? flow : NULL);
	return found & (BW_LIVE_ALLOW | BW_LIVE_BAN);
}

/* False if no rule has @flow's ports. */
BW_INLINE bool bw_live_rules_may_hold(const struct bw_view *view, const struct bw_flow *flow)
{
	const union bw_line *ports = bw_view_line(view, bw_view_live_header(view)->ports_line);

	if (!ports || !(flow->flags & BW_FLOW_PORTS))
		return flow->flags & BW_FLOW_HIDES_PORTS;
	return bw_port_bit(ports->word, flow->src_port) |
	       bw_port_bit(ports->word + BW_PORT_BITS / 32, flow->dst_port);
}

/* Each enum bw_live_list that holds @flow now through a key of this kind. */
BW_INLINE __u32 bw_live_find(const struct bw_view *view, const struct bw_flow *flow, __u32 kind)
{
	const struct bw_live_key key = bw_live_flow_key(flow, kind);
	const struct bw_live_record *record;

	if (!(bw_view_live_header(view)->kinds & 1U << kind) ||
	    (kind < BW_LIVE_TUPLE && !bw_live_sieve_passes(view, &flow->src)) ||
	    (kind >= BW_LIVE_RULES && !bw_live_rules_may_hold(view, flow)))
		return 0;
	if (kind >= BW_LIVE_PREFIX)
		return bw_live_find_prefixes(view, flow, kind);
	record = bw_live_seek(view, &key, kind);
	return record ? bw_live_record_says(record, true) : 0;
}
