// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The ioctl, the mapping and XDP give the scenario's answers, before and after reloads. */
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_ether.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "support/module.h"
#include "vm/verdicts.h"

#define KEYS (1U << 20)
#define PROTOCOL_WITHOUT_PORTS 253

static struct bpf_object *filter, *driver;
static struct verdicts_run *run;
static struct bloomwall *handle;

static struct bpf_object *load_object(const char *name, const char *section)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .pin_root_path = BW_PIN_DIR);
	AUTO_FREE char *path = must_printf("%s/%s", getenv("BUILD"), name);
	struct bpf_object *object = must(bpf_object__open_file(path, &options));
	struct bpf_program *program;

	for (program = NULL; (program = bpf_object__next_program(object, program));)
		bpf_program__set_autoload(program,
					  !strcmp(bpf_program__section_name(program), section));
	assert_int_equal(bpf_object__load(object), 0);
	return object;
}

static int program_of(const struct bpf_object *object)
{
	struct bpf_program *program = bpf_object__next_program(object, NULL);

	while (!bpf_program__autoload(program))
		program = bpf_object__next_program(object, program);
	return bpf_program__fd(program);
}

static int start(void **state)
{
	const __u32 first = 0;
	int program;

	assert_int_equal(module_setup(state), 0);
	scenario_load(0);
	filter = load_object("bloomwall.bpf.o", "xdp");
	driver = load_object("tests/vm/verdicts.bpf.o", "xdp");
	program = program_of(filter);
	assert_int_equal(bpf_map_update_elem(bpf_object__find_map_fd_by_name(driver, "filter"),
					     &first, &program, BPF_ANY),
			 0);
	run = mmap(NULL, sizeof(*run), PROT_READ | PROT_WRITE, MAP_SHARED,
		   bpf_object__find_map_fd_by_name(driver, "runs"), 0);
	return run == MAP_FAILED || bloomwall_open_device(&handle);
}

static int finish(void **state)
{
	bloomwall_close(handle);
	return module_teardown(state);
}

static void write_frame(struct verdicts_frame *frame, const struct bloomwall_key *key)
{
	const struct tcphdr syn = {
		.source = key->src_port, .dest = key->dst_port, .doff = 5, .syn = 1
	};
	const uint8_t protocol = key->protocol ? key->protocol : PROTOCOL_WITHOUT_PORTS;
	const uint16_t length = sizeof(*frame) - ETH_HLEN;
	struct ethhdr *ethernet = memset(frame, 0, sizeof(*frame));
	char *network = (char *)(ethernet + 1);

	if (key->family == AF_INET) {
		const struct iphdr ip = { .version = 4,
					  .ihl = 5,
					  .tot_len = htons(length),
					  .protocol = protocol,
					  .saddr = key->src[0],
					  .daddr = key->dst[0] };

		ethernet->h_proto = htons(ETH_P_IP);
		memcpy(mempcpy(network, &ip, sizeof(ip)), &syn, sizeof(syn));
	} else {
		struct ip6_hdr ip = { .ip6_flow = htonl(6 << 28),
				      .ip6_plen = htons(length - sizeof(ip)),
				      .ip6_nxt = protocol };

		memcpy(&ip.ip6_src, key->src, sizeof(key->src));
		memcpy(&ip.ip6_dst, key->dst, sizeof(key->dst));
		ethernet->h_proto = htons(ETH_P_IPV6);
		memcpy(mempcpy(network, &ip, sizeof(ip)), &syn, sizeof(syn));
	}
}

/* An asker that fails unless the ioctl, the mapping and XDP all say the same. */
static int ask_all_three(void *unused, enum bloomwall_format format, const void *keys,
			 uint32_t count, struct bloomwall_answer *answers)
{
	static struct bloomwall_answer mapped[BLOOMWALL_BATCH_MAX];
	LIBBPF_OPTS(bpf_test_run_opts, options, .data_in = run->frame,
		    .data_size_in = sizeof(run->frame[0]), .repeat = count);

	assert_int_equal(asker_of_ioctl_batches().ask(unused, format, keys, count, answers), 0);
	assert_int_equal(asker_of_batches(handle).ask(handle, format, keys, count, mapped), 0);
	assert_true(!memcmp(answers, mapped, count * sizeof(*answers)));
	if (format != BLOOMWALL_FORMAT_KEY)
		return 0;

	for (uint32_t i = 0; i < count; i++)
		write_frame(&run->frame[i], (const struct bloomwall_key *)keys + i);
	run->next = 0;
	assert_int_equal(bpf_prog_test_run_opts(program_of(driver), &options), 0);
	assert_int_equal(run->next, count);
	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(run->action[i], answers[i].verdict ? XDP_DROP : XDP_PASS);
	return 0;
}

static void assert_agreement(int edition)
{
	const struct asker all = { ask_all_three, NULL };

	for (uint32_t first = 0; first < KEYS; first += VERDICTS_FRAMES)
		assert_int_equal(scenario_mistakes(all, first, VERDICTS_FRAMES, edition, edition),
				 0);
	assert_true(module_answers_from_mapping(handle));
	assert_int_equal(scenario_mistakes(asker_of_ioctl_singles(), 0, 20000, edition, edition),
			 0);
	assert_int_equal(scenario_mistakes(asker_of_singles(handle), 0, 20000, edition, edition),
			 0);
}

static void
all_three_agree_on_a_million_keys_across_a_reload_with_readers_on_both_cpus(void **state)
{
	struct reader readers[2];

	(void)state;
	reader_start(&readers[0], asker_of_ioctl_batches(), 0);
	reader_start(&readers[1], asker_of_batches(handle), 1);
	assert_agreement(0);
	scenario_load(1);
	assert_agreement(1);
	reader_finish(&readers[0]);
	reader_finish(&readers[1]);
}

/* The module takes as many texts at a time as fit its buffer. */
static void the_ioctl_answers_many_texts_of_any_length(void **state)
{
	static const char bytes[BLOOMWALL_TEXT_MAX] = SCENARIO_LISTED_TEXT;
	static struct bloomwall_text texts[2000];
	static struct bloomwall_answer answers[ARRAY_SIZE(texts)];
	const uint32_t listed = strlen(bytes);
	struct bloomwall_batch batch = { .keys = (uintptr_t)texts,
					 .answers = (uintptr_t)answers,
					 .count = ARRAY_SIZE(texts),
					 .format = BLOOMWALL_FORMAT_TEXT };

	(void)state;
	for (uint32_t i = 0; i < batch.count; i++) {
		const uint32_t other = i % 101 ? i % 30 : BLOOMWALL_TEXT_MAX - i / 101;

		texts[i] = (struct bloomwall_text){ (uintptr_t)bytes, i % 3 ? other : listed, 0 };
	}
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_BATCH, &batch), 0);
	for (uint32_t i = 0; i < batch.count; i++)
		assert_int_equal(answers[i].list,
				 texts[i].length == listed ? SCENARIO_TEXT_LIST : 0);
}

static void the_ioctl_answers_text_and_names_the_generation(void **state)
{
	const char bytes[] = SCENARIO_LISTED_TEXT;
	const struct bloomwall_text texts[] = { { (uintptr_t)bytes, sizeof(bytes) - 2, 0 },
						{ (uintptr_t)bytes, sizeof(bytes) - 1, 0 } };
	struct bloomwall_answer answers[2];
	struct bloomwall_batch batch = { .keys = (uintptr_t)texts,
					 .answers = (uintptr_t)answers,
					 .count = 2,
					 .format = BLOOMWALL_FORMAT_TEXT };
	struct bloomwall_lookup lookup = { .key = scenario_key(0) };
	struct bloomwall_info info;

	(void)state;
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_BATCH, &batch), 0);
	assert_int_equal(answer_code(answers[0]), 0);
	assert_int_equal(answers[1].verdict, BLOOMWALL_BLOCKED);
	assert_int_equal(answers[1].list, SCENARIO_TEXT_LIST);
	assert_int_equal(module_ioctl(BLOOMWALL_IOC_LOOKUP, &lookup), 0);
	assert_int_equal(bloomwall_get_info(handle, &info), 0);
	assert_int_equal(info.lists, SCENARIO_TEXT_LIST);
	assert_int_not_equal(info.generation, 0);
	assert_int_equal(batch.generation, info.generation);
	assert_int_equal(lookup.generation, info.generation);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			all_three_agree_on_a_million_keys_across_a_reload_with_readers_on_both_cpus),
		cmocka_unit_test(the_ioctl_answers_many_texts_of_any_length),
		cmocka_unit_test(the_ioctl_answers_text_and_names_the_generation),
	};

	return cmocka_run_group_tests(tests, start, finish);
}
