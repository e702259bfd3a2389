/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A real instance and the XDP program over it, driven in-process. It needs tests/isolate. */
#pragma once

#include "policy/load.h"
#include "policy/snapshot.h"
#include "support/model.h"

/* cmocka's group setup. The program itself is loaded when the first frame needs it. */
int testbed_setup(void **state);

/* load_change(), in silence unless it fails, which fails the test. */
void testbed_load_request(const struct load_request *request);

/* Appends a struct list for each of @policy's. */
void testbed_lists(const struct policy *policy, struct vec *lists);

/*
 * Loads @policy's lists, allowlist and spared hosts, and adds to the last those that this machine
 * spares anyway. @lists, unless it is NULL, stands in for the policy's.
 */
void testbed_load(struct policy *policy, const struct vec *lists);

/* Loads one list of entries in text, up to a NULL, with no allowlist. @options may be NULL. */
void testbed_load_entries(const struct list_options *options, const char *const *entries);
#define TESTBED_LOAD(options, ...) \
	testbed_load_entries(options, (const char *const[]){ __VA_ARGS__, NULL })

/* Each changes both the instance and @policy. @live_rules is an array of struct live_rule. */
void testbed_add_live(struct policy *policy, const struct vec *live_rules);
void testbed_del_live(struct policy *policy, const struct vec *live_rules);

/* live_add() and live_del() under the lock. The first returns how many were new. */
size_t testbed_add_bans(const struct vec *bans);
void testbed_del_bans(const struct vec *bans);

/* Ends every live ban and allowance. */
void testbed_del_all_live(void);

/*
 * The program's action, or -1. It asserts nothing, so any thread may call it after
 * the first call.
 */
int testbed_action(const void *bytes, size_t length);

/* The descriptor of what `ip link` attaches, which runs the policy in force and holds no image. */
int testbed_load_stub(void);

/* Anything but XDP_PASS or XDP_DROP fails the test. */
bool testbed_drops(const struct packet *packet);
bool testbed_drops_at(enum bw_hook hook, const struct packet *packet);
bool testbed_drops_on(enum bw_hook hook, uint32_t interface, const struct packet *packet);
bool testbed_drops_key(const char *key);

struct totals testbed_totals(void);

/* The counter of the list with this name. */
struct bw_count testbed_list_count(const char *name);

/* The size of the map in @slot. */
size_t testbed_slot_bytes(enum bw_slot slot);

/* Runs @count packets from @next, and holds each verdict, then all counters, against the model. */
void testbed_compare(const struct policy *policy, struct packet (*next)(const struct policy *),
		     size_t count);

/* The same for packets that arrive at @hook of @interface, which may be NULL, or leave by it. */
void testbed_compare_at(const struct policy *policy, struct packet (*next)(const struct policy *),
			size_t count, enum bw_hook hook, const char *interface);

/* Runs a shell command that must succeed. */
void testbed_shell(const char *command);
