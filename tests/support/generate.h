/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Seeded random policies whose rules overlap, and packets that lie on both sides of their edges. */
#pragma once

#include "support/model.h"

/* Seeds the random numbers, and picks the few neighbourhoods that all addresses come from. */
void generate_start(uint64_t seed);

/* A host, a prefix or a range. */
struct rule generate_addresses(void);

/* Adds lists of up to @rules addresses each, with default options. */
void generate_lists(struct policy *policy, size_t lists, size_t rules);

/* Adds lists of addresses in any mode, of which one is inbound, and an allowlist of addresses. */
void generate_modes(struct policy *policy, bool only_hosts);

/* Adds lists with flows and every option, an allowlist and spared hosts. */
void generate_policy(struct policy *policy);

/* Adds one or two lists, each of one kind of entry, so that the policy uses few features. */
void generate_sparse_policy(struct policy *policy);

/* Gives its lists `match`, `invert`, and `interfaces` that name wan0, lan0, both or neither. */
void generate_routing(struct policy *policy);

/* A ban or an allowance of any kind of entry, for an hour or for ever. */
struct live_rule generate_live_rule(void);

/* A packet of any protocol and framing, near some rule of @policy. */
struct packet generate_packet(const struct policy *policy);

/* The same, as packet_as_asked() leaves it. */
struct packet generate_query(const struct policy *policy);

/* As generate_packet(), but either address or both may be the one near a rule. */
struct packet generate_routed_packet(const struct policy *policy);
