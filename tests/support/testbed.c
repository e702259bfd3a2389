// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/terminal.h"
#include "support/testbed.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/pkt_cls.h>
#include <unistd.h>

#include "base/file.h"
#include "bans/live.h"
#include "config/settings.h"
#include "kernel/objects.h"
#include "kernel/publish.h"
#include "host/spared.h"
#include "bans/live_search.h"
#include "lists/syntax.h"

/* A place where loads look for resolvers. tests/isolate gives us a /run of our own. */
#define RESOLVER_FOLDER "/run/dnsmasq"

int testbed_setup(void **state)
{
	AUTO_INSTANCE struct instance instance = { 0 };

	(void)state;
	if (strcmp(getenv("BLOOMWALL_STATE_DIR") ?: "", "/run/bloomwall-state") != 0) {
		print_error("run this through tests/run\n");
		return -1;
	}
	return directory_make(RESOLVER_FOLDER, 0755)			    ?:
		       instance_open(&instance, INSTANCE_CREATE, &terminal) ?:
		       publish_again(&instance, &terminal);
}

void testbed_load_request(const struct load_request *request)
{
	AUTO_CHANGE struct change change = { .request = *request };
	const char *said;
	int result;

	change.request.rebuild = true;
	capture_begin();
	result = load_change(&change, &terminal);
	said = capture_end();
	if (result)
		fail_msg("the load failed: %s", said);
}

static struct list *new_list(struct vec *lists, const char *name,
			     const struct list_options *options)
{
	struct list *list = vec_push(lists, struct list);

	*list = (struct list){ .path = must(strdup(name)), .options = *options };
	snprintf(list->name, sizeof(list->name), "%s", name);
	return list;
}

void testbed_lists(const struct policy *policy, struct vec *lists)
{
	const struct model_list *from;
	const struct rule *rule;

	vec_for_each(from, &policy->lists) {
		struct list *list = new_list(lists, from->name, &from->options);
		uint32_t line = 0;

		vec_for_each(rule, &from->rules) {
			const struct entry entry = rule_entry(rule);

			list_add(list, &entry, ++line);
		}
	}
}

static void write_resolvers(const struct vec *hosts)
{
	FILE *file = must(fopen(RESOLVER_FOLDER "/resolv.conf", "we"));
	const struct rule *host;

	vec_for_each(host, hosts)
		fprintf(file, "nameserver %s\n", rule_text(host).text);
	assert_int_equal(fclose(file), 0);
}

static void spare(struct policy *policy)
{
	AUTO_ALLOWANCES struct allowances anyway = { 0 };
	const struct allowance *host;

	write_resolvers(&(struct vec){ 0 });
	assert_int_equal(spared_find(&anyway, &terminal), 0);
	write_resolvers(&policy->spared);
	vec_for_each(host, &anyway.items)
		assert_true(rule_parse(entry_format(&host->entry).text,
				       vec_push(&policy->spared, struct rule)));
}

/* A generation records a list's options as text. These are the ones that `why` goes by. */
static char *settings_of(const struct list_options *options)
{
	AUTO_FREE char *ports = ports_format(options);
	char *text = must_printf("match=%s\ninvert=%d\nbogons=%d\n", match_names[options->match],
				 options->invert, options->bogons);

	if (ports)
		must_append(&text, "ports=%s\n", ports);
	return text;
}

static void load_with_settings(const struct vec *lists, const struct allowances *allowlist)
{
	AUTO_VEC struct vec texts = { 0 };
	const struct list *list;
	char **text;

	vec_for_each(list, lists)
		*vec_push(&texts, char *) = settings_of(&list->options);
	testbed_load_request(&(struct load_request){
		.lists = lists, .settings = &texts, .allowlist = allowlist, .force = true });
	vec_for_each(text, &texts)
		free(*text);
}

void testbed_load(struct policy *policy, const struct vec *lists)
{
	AUTO_ALLOWANCES struct allowances allowlist = { 0 };
	AUTO_LISTS struct vec own = { 0 };
	const struct rule *rule;

	if (!lists)
		testbed_lists(policy, &own);
	vec_for_each(rule, &policy->allowlist)
		allowances_add(&allowlist,
			       &(struct allowance){ rule_entry(rule), BW_ALLOW_LISTED, 1, 0 },
			       "allowlist");
	spare(policy);
	load_with_settings(lists ?: &own, &allowlist);
}

void testbed_load_entries(const struct list_options *options, const char *const *entries)
{
	AUTO_POLICY struct policy nothing_else = { 0 };
	AUTO_LISTS struct vec lists = { 0 };
	struct list *list = new_list(&lists, "entries", options ?: &(struct list_options){ 0 });
	struct entry entry;

	for (uint32_t i = 0; entries[i]; i++) {
		assert_null(entry_parse(entries[i], strlen(entries[i]), &entry, NULL));
		list_add(list, &entry, i + 1);
	}
	testbed_load(&nothing_else, &lists);
}

static struct vec bans_of(const struct vec *live_rules)
{
	struct vec bans = { 0 };
	const struct live_rule *live_rule;

	vec_for_each(live_rule, live_rules)
		*vec_push(&bans, struct ban) = live_rule_as_ban(live_rule);
	return bans;
}

size_t testbed_add_bans(const struct vec *bans)
{
	struct instance instance;
	struct live_tally tally = { 0 };
	const int result = instance_open(&instance, INSTANCE_WRITE, &terminal) ?:
				   live_add(&instance, bans, &tally, NULL, &terminal);

	instance_close(&instance);
	assert_int_equal(result, 0);
	return tally.of[LIVE_ADDED];
}

void testbed_del_bans(const struct vec *bans)
{
	AUTO_FREE struct live_ended *ended = must_calloc(bans->count, sizeof(*ended));
	struct instance instance;
	const int result = instance_open(&instance, INSTANCE_WRITE, &terminal) ?:
				   live_del(&instance, bans, ended, NULL, &terminal);

	instance_close(&instance);
	assert_int_equal(result, 0);
}

void testbed_add_live(struct policy *policy, const struct vec *live_rules)
{
	AUTO_VEC struct vec bans = bans_of(live_rules);
	const struct live_rule *live_rule;

	testbed_add_bans(&bans);
	vec_for_each(live_rule, live_rules)
		*vec_push(&policy->live_rules, struct live_rule) = *live_rule;
}

void testbed_del_live(struct policy *policy, const struct vec *live_rules)
{
	AUTO_VEC struct vec bans = bans_of(live_rules);
	const struct live_rule *live_rule;

	testbed_del_bans(&bans);
	vec_for_each(live_rule, live_rules)
		policy_release(policy, &live_rule->rule, live_rule->owner);
}

void testbed_del_all_live(void)
{
	AUTO_SNAPSHOT struct snapshot now = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	struct ban ban;

	assert_int_equal(snapshot_take(&now, &terminal), 0);
	for (uint32_t at = 0; live_table_next(now.slots.map[BW_SLOT_LIVE].base, &at, &ban);)
		*vec_push(&bans, struct ban) = ban;
	testbed_del_bans(&bans);
}

int testbed_load_stub(void)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .pin_root_path = instance_pin_dir());
	const struct object stubs = object_of_stubs();
	struct bpf_object *object =
		must(bpf_object__open_mem(stubs.bytes, stubs.end - stubs.bytes, &options));
	int stub;

	assert_int_equal(bpf_object__load(object), 0);
	stub = dup(bpf_program__fd(bpf_object__find_program_by_name(object, "bloomwall_frags")));
	bpf_object__close(object);
	return stub;
}

int testbed_action(const void *bytes, size_t length)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = bytes, .data_size_in = length);
	static int program;

	if (!program)
		program = testbed_load_stub();
	return bpf_prog_test_run_opts(program, &run) ? -1 : (int)run.retval;
}

static bool frame_is_dropped(const struct frame *frame)
{
	const int action = testbed_action(frame->bytes, frame->length);

	assert_in_range(action, XDP_DROP, XDP_PASS);
	return action == XDP_DROP;
}

bool testbed_drops(const struct packet *packet)
{
	return frame_is_dropped(packet_frame(packet));
}

bool testbed_drops_at(enum bw_hook hook, const struct packet *packet)
{
	return testbed_drops_on(hook, 0, packet);
}

bool testbed_drops_on(enum bw_hook hook, uint32_t interface, const struct packet *packet)
{
	const struct frame *frame = packet_frame(packet);
	const struct xdp_md xdp = { .data_end = frame->length, .ingress_ifindex = interface };
	const struct __sk_buff skb = { .ifindex = interface };
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame->bytes, .data_size_in = frame->length,
		    .ctx_in = hook_is_tc(hook) ? (const void *)&skb : &xdp,
		    .ctx_size_in = hook_is_tc(hook) ? sizeof(skb) : sizeof(xdp));
	static int programs[BW_HOOKS];

	if (!programs[hook]) {
		AUTO_INSTANCE struct instance instance = { 0 };

		assert_int_equal(instance_open(&instance, INSTANCE_WRITE, &terminal), 0);
		programs[hook] = published_program(&instance, hook, &terminal);
	}
	assert_int_equal(bpf_prog_test_run_opts(programs[hook], &run), 0);
	if (!hook_is_tc(hook))
		return run.retval == XDP_DROP;
	assert_true((int)run.retval == TC_ACT_SHOT || (int)run.retval == TC_ACT_UNSPEC);
	return run.retval == TC_ACT_SHOT;
}

bool testbed_drops_key(const char *key)
{
	const struct packet packet = packet_parse(key);

	return testbed_drops(&packet);
}

struct totals testbed_totals(void)
{
	AUTO_SNAPSHOT struct snapshot now = { 0 };

	assert_int_equal(snapshot_take(&now, &terminal), 0);
	return now.totals;
}

struct bw_count testbed_list_count(const char *name)
{
	AUTO_SNAPSHOT struct snapshot now = { 0 };
	uint32_t list;

	assert_int_equal(snapshot_take(&now, &terminal), 0);
	list = view_find_list(snapshot_image(&now), name);
	assert_int_not_equal(list, 0);
	return counts_of_list(now.counts, snapshot_image(&now), list);
}

size_t testbed_slot_bytes(enum bw_slot slot)
{
	AUTO_SNAPSHOT struct snapshot now = { 0 };

	assert_int_equal(snapshot_take(&now, &terminal), 0);
	return now.slots.map[slot].bytes;
}

/* What the counters should read, and do. */
struct tally {
	struct bw_count passed, dropped, banned;
	struct bw_count list[BW_LISTS_MAX + 1];
};

static void tally_read(struct tally *tally, size_t lists)
{
	AUTO_SNAPSHOT struct snapshot now = { 0 };

	assert_int_equal(snapshot_take(&now, &terminal), 0);
	*tally = (struct tally){
		now.totals.passed, now.totals.dropped, now.totals.banned, { { 0 } }
	};
	for (uint32_t list = 1; list <= lists; list++)
		tally->list[list] = counts_of_list(now.counts, snapshot_image(&now), list);
}

static void tally_add(struct tally *tally, struct judgement judgement, size_t bytes)
{
	const struct bw_count one = { 1, bytes };
	struct bw_count *total = fate_drops(judgement.fate) ? &tally->dropped : &tally->passed;

	*total = count_sum(*total, one);
	if (judgement.fate == BANNED)
		tally->banned = count_sum(tally->banned, one);
	if (judgement.list)
		tally->list[judgement.list] = count_sum(tally->list[judgement.list], one);
}

void testbed_compare(const struct policy *policy, struct packet (*next)(const struct policy *),
		     size_t count)
{
	testbed_compare_at(policy, next, count, BW_HOOK_MAIN, NULL);
}

void testbed_compare_at(const struct policy *policy, struct packet (*next)(const struct policy *),
			size_t count, enum bw_hook hook, const char *interface)
{
	const struct crossing crossing = { interface, .leaves = hook == BW_HOOK_EGRESS };
	const uint32_t index = interface ? if_nametoindex(interface) : 0;
	static struct tally expected, counted;

	tally_read(&expected, policy->lists.count);
	while (count--) {
		const struct packet p = next(policy);
		const struct judgement judgement = model_judge_at(policy, &p, crossing);

		if ((interface ? testbed_drops_on(hook, index, &p) : testbed_drops(&p)) !=
		    fate_drops(judgement.fate))
			fail_msg(
				"hook %d disagrees with fate %d, list %u: %s, protocol %u, piece %d, %u options, flags %#x, type %u",
				hook, judgement.fate, judgement.list, packet_key(&p).text,
				p.protocol, p.piece, p.options, p.tcp_flags, p.icmp_type);
		if (!crossing.leaves || judgement.list)
			tally_add(&expected, judgement, packet_frame(&p)->length);
	}
	tally_read(&counted, policy->lists.count);
	assert_memory_equal(&expected, &counted, sizeof(expected));
}

void testbed_shell(const char *command)
{
	assert_int_equal(system(command), 0);
}
