/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A policy as plain arrays, and its verdicts by looking at every rule. It shares no lookup code. */
#pragma once

#include "bans/ban.h"
#include "lists/list.h"
#include "support/packet.h"

struct interval {
	u128 first;
	u128 last;
};

#define ANY_PORT ((struct interval){ 0, UINT16_MAX })

/* Without a protocol, only @src and @family count. With one, the addresses are prefixes. */
struct rule {
	struct interval src, dst, src_port, dst_port;
	enum bw_family family;
	uint8_t protocol;
	bool any_family; /* written with * for both addresses */
};

struct model_list {
	char name[32];
	struct list_options options;
	struct vec rules;
};

struct live_rule {
	struct rule rule;
	bool allows;
	uint64_t until;
	const char *owner;
};

/* All zero is empty. */
struct policy {
	struct vec lists;      /* struct model_list */
	struct vec allowlist;  /* struct rule */
	struct vec spared;     /* struct rule: hosts */
	struct vec live_rules; /* struct live_rule: the live bans and allowances */
};

enum fate {
	PASSES,
	COUNTED,
	BANNED,
	LISTED,
};

struct judgement {
	enum fate fate;
	uint32_t list; /* from 1, with COUNTED and LISTED */
};

static inline bool fate_drops(enum fate fate)
{
	return fate >= BANNED;
}

/* Where a packet is met. All zero is an arrival that nothing asked for, under every list. */
struct crossing {
	const char *interface;
	bool leaves;
	bool answers_request; /* the packet that it mirrors went out there */
};

struct judgement model_judge_at(const struct policy *policy, const struct packet *packet,
				struct crossing crossing);
struct judgement model_judge(const struct policy *policy, const struct packet *packet);

/* A packet as the policy sees it. */
struct sight {
	struct packet packet;
	const struct packet *as_sent;
	const struct rule *local_block;
	bool shows_header;
	bool hides_protocol;
	bool hides_ports;
	bool is_reply;
	bool is_discovery;
};

struct sight model_look_at(const struct packet *packet);

/* Whether it is essential, allowed or from a spared host. */
bool model_spares(const struct policy *policy, const struct sight *sight);

/* Whether `interfaces` takes @interface. NULL is in every zone. */
bool model_zone_has(struct bw_zone zone, const char *interface);

/* With the addresses and the ports the other way round. */
struct packet packet_mirror(const struct packet *packet);

/* The result lasts until the next list is added. */
struct model_list *policy_add_list(struct policy *policy, const char *name);

/* As `del`: "" is every owner. Returns how many were in force. */
uint32_t policy_release(struct policy *policy, const struct rule *rule, const char *owner);

void policy_free(struct policy *policy);
#define AUTO_POLICY __attribute__((cleanup(policy_free)))

static inline void rules_add(struct vec *rules, struct rule rule)
{
	*vec_push(rules, struct rule) = rule;
}

struct interval prefix_around(u128 address, unsigned int length, enum bw_family family);

/* An address or a prefix. False if @text is neither. */
bool rule_parse(const char *text, struct rule *rule);

struct text rule_text(const struct rule *rule);

/* What the product's parser makes of rule_text(). */
struct entry rule_entry(const struct rule *rule);
struct ban live_rule_as_ban(const struct live_rule *live_rule);

#define MODEL_LOCAL_BLOCKS 10
const struct rule *model_local_block(unsigned int index);
