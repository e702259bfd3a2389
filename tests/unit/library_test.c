// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* libbloomwall on pinned maps and on files. tests/vm/ has it on the device. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/un.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "support/mock.h"
#include "support/scenario.h"

#define MOCK_PINS "/sys/fs/bpf/mock"

static struct bloomwall *handle;

static int open_scenario(void **state)
{
	(void)state;
	scenario_load(0);
	return bloomwall_open_pins(&handle, NULL);
}

static int close_scenario(void **state)
{
	(void)state;
	bloomwall_close(handle);
	scenario_unload();
	return 0;
}

static struct sockaddr_in6 ipv6(const char *address, uint16_t port)
{
	struct sockaddr_in6 sockaddr = { .sin6_family = AF_INET6, .sin6_port = htons(port) };

	assert_int_equal(inet_pton(AF_INET6, address, &sockaddr.sin6_addr), 1);
	return sockaddr;
}

static int test_address(const char *address, struct bloomwall_answer *answer)
{
	const struct sockaddr_in6 source = ipv6(address, 1);

	return bloomwall_test_sockaddr(handle, (const void *)&source, sizeof(source), answer);
}

static void batches_and_single_lookups_give_the_right_answers(void **state)
{
	(void)state;
	for (uint32_t first = 0; first < SCENARIO_KEYS; first += BLOOMWALL_BATCH_MAX) {
		const uint32_t count = BLOOMWALL_BATCH_MAX;

		assert_int_equal(scenario_mistakes(asker_of_batches(handle), first, count, 0, 0),
				 0);
		assert_int_equal(scenario_mistakes(asker_of_singles(handle), first, count, 0, 0),
				 0);
	}
	assert_true(scenario_mistakes(asker_of_batches(handle), 0, 10000, 1, 1) > 100);
}

static void a_batch_may_be_longer_than_the_device_takes(void **state)
{
	const uint32_t count = 2 * BLOOMWALL_BATCH_MAX + 3;
	AUTO_FREE struct bloomwall_answer *answers = must_calloc(count, sizeof(*answers));
	AUTO_FREE struct in_addr *addresses = must_calloc(count, sizeof(*addresses));

	(void)state;
	for (uint32_t i = 0; i < count; i++)
		memcpy(&addresses[i], scenario_key(8 * i).src, sizeof(*addresses));
	assert_int_equal(bloomwall_batch_ipv4(handle, addresses, count, answers), 0);
	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(answer_code(answers[i]), answer_code(scenario_answer(0, 8 * i)));
}

static void threads_that_share_a_handle_stay_right_across_reloads(void **state)
{
	struct reader readers[4];

	(void)state;
	for (int i = 0; i < 4; i++)
		reader_start(&readers[i],
			     i < 2 ? asker_of_batches(handle) : asker_of_singles(handle), i);
	for (int load = 1; load <= 20; load++) {
		const int edition = load % 2;

		scenario_load(edition);
		assert_int_equal(
			scenario_mistakes(asker_of_batches(handle), 0, 10000, edition, edition), 0);
	}
	for (int i = 0; i < 4; i++)
		reader_finish(&readers[i]);
}

static void bans_count_at_once_and_end_on_time(void **state)
{
	struct bloomwall_answer answer;

	(void)state;
	assert_int_equal(test_address("2001:db8::7", NULL), BLOOMWALL_CLEAR);
	scenario_run("bloomwall add 2001:db8::7 2001:db8:1::/48 --for 2s");
	assert_int_equal(test_address("2001:db8:1::9", NULL), BLOOMWALL_BLOCKED);
	assert_int_equal(test_address("2001:db8::7", &answer), BLOOMWALL_BLOCKED);
	assert_int_equal(answer.flags, BLOOMWALL_ANSWER_BANNED);
	usleep(2100000);
	assert_int_equal(test_address("2001:db8::7", NULL), BLOOMWALL_CLEAR);
	assert_int_equal(test_address("2001:db8:1::9", NULL), BLOOMWALL_CLEAR);
}

static void with_nothing_loaded_the_answer_is_an_error_until_the_next_load(void **state)
{
	struct bloomwall_info info;

	(void)state;
	assert_int_equal(test_address("2a00::", NULL), BLOOMWALL_BLOCKED);
	scenario_unload();
	assert_int_equal(test_address("2a00::", NULL), -ENODATA);
	assert_int_equal(scenario_mistakes(asker_of_batches(handle), 0, 100, 0, 0), -ENODATA);
	assert_int_equal(bloomwall_get_info(handle, &info), -ENODATA);
	scenario_load(1);
	assert_int_equal(scenario_mistakes(asker_of_batches(handle), 0, 10000, 1, 1), 0);
}

static void a_mapped_address_means_ipv4(void **state)
{
	const struct sockaddr_in6 source = ipv6("::ffff:11.0.0.56", 40000);
	const struct sockaddr_in6 https = ipv6("::ffff:192.0.2.1", 443);

	(void)state;
	assert_int_equal(test_address("::ffff:11.0.0.0", NULL), BLOOMWALL_BLOCKED);
	assert_int_equal(test_address("::11.0.0.0", NULL), BLOOMWALL_CLEAR);
	assert_int_equal(test_address("::ffff:11.0.0.56", NULL), BLOOMWALL_CLEAR);
	for (int udp = 0; udp < 2; udp++)
		assert_int_equal(bloomwall_test_tuple(handle, udp ? IPPROTO_UDP : IPPROTO_TCP,
						      (const void *)&source, (const void *)&https,
						      sizeof(source), NULL),
				 udp ? BLOOMWALL_CLEAR : BLOOMWALL_BLOCKED);
}

static void an_address_may_be_a_string(void **state)
{
	static const char *const listed[] = { "11.0.0.0", "::ffff:11.0.0.0", "2A00::", "2a00::%1" };
	static const char *const others[] = {
		NULL,	     "",
		"11.0.0",    "011.0.0.0",
		"11.0.0.0 ", "11.0.0.0/32",
		"[2a00::]",  "11.0.0.0:80",
		"host.test", "11.0.0.0%1",
		"%eth0",     "2a00:0000:0000:0000:0000:0000:0000:0000:0000:0000:0000",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(listed); i++)
		assert_int_equal(bloomwall_test_address(handle, listed[i], NULL),
				 BLOOMWALL_BLOCKED);
	assert_int_equal(bloomwall_test_address(handle, "192.0.2.1", NULL), BLOOMWALL_CLEAR);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_int_equal(bloomwall_test_address(handle, others[i], NULL), -EINVAL);
}

static void what_is_no_key_is_refused(void **state)
{
	const struct sockaddr_in6 six = ipv6("2a00::", 1), four = { .sin6_family = AF_INET };
	const struct sockaddr_un local = { .sun_family = AF_UNIX };
	const struct bloomwall_key key = { .family = AF_INET, .reserved = 1 };
	const void *source = &six;
	struct bloomwall_answer answer;

	(void)state;
	assert_int_equal(bloomwall_test_sockaddr(handle, (const void *)&local, sizeof(local), NULL),
			 -EAFNOSUPPORT);
	assert_int_equal(bloomwall_test_sockaddr(handle, source, sizeof(six) - 1, NULL), -EINVAL);
	assert_int_equal(
		bloomwall_test_tuple(handle, IPPROTO_ICMP, source, source, sizeof(six), NULL),
		-EINVAL);
	assert_int_equal(bloomwall_test_tuple(handle, IPPROTO_TCP, source, (const void *)&four,
					      sizeof(six), NULL),
			 -EINVAL);
	assert_int_equal(bloomwall_test(handle, &key, NULL), -EINVAL);
	assert_int_equal(bloomwall_batch(handle, &key, 1, &answer), -EINVAL);
	assert_int_equal(bloomwall_test_text(handle, "", BLOOMWALL_TEXT_MAX + 1, NULL), -E2BIG);
}

static void an_answer_leads_to_the_name_of_its_list(void **state)
{
	const char text[] = SCENARIO_LISTED_TEXT;
	struct bloomwall_answer answer;
	struct bloomwall_info info;
	struct bloomwall_list list;

	(void)state;
	assert_int_equal(bloomwall_get_info(handle, &info), 0);
	assert_int_equal(bloomwall_test_text(handle, text, sizeof(text) - 2, NULL),
			 BLOOMWALL_CLEAR);
	assert_int_equal(bloomwall_test_text(handle, text, sizeof(text) - 1, &answer),
			 BLOOMWALL_BLOCKED);
	assert_int_equal(bloomwall_get_list(handle, answer.list, &list), 0);
	assert_string_equal(list.name, "words");
	assert_int_equal(list.entries, 1);
	assert_int_equal(list.generation, info.generation);
	assert_int_equal(bloomwall_get_list(handle, 0, &list), -ENOENT);
	assert_int_equal(bloomwall_get_list(handle, info.lists + 1, &list), -ENOENT);
}

static void a_count_only_list_answers_clear_with_a_flag(void **state)
{
	struct bloomwall_answer answer;

	(void)state;
	scenario_run("bloomwall load --force --count-only hosts.0");
	assert_int_equal(test_address("2a00::", &answer), BLOOMWALL_CLEAR);
	assert_int_equal(answer.flags, BLOOMWALL_ANSWER_COUNT_ONLY);
	assert_int_equal(answer.list, 1);
}

static void a_loader_killed_after_its_swap_leaves_no_reader_stale(void **state)
{
	struct bloomwall *reader;
	struct mock mock;

	(void)state;
	mock_create(&mock, MOCK_PINS);
	assert_int_equal(bloomwall_open_pins(&reader, MOCK_PINS), 0);
	for (uint8_t host = 1; host <= 4; host++) {
		mock_publish_host(&mock, host, host == 2 || host == 3);
		assert_int_equal(mock_test_host(reader, host), BLOOMWALL_BLOCKED);
		assert_int_equal(mock_test_host(reader, host - 1), BLOOMWALL_CLEAR);
	}

	/* Once a swap is complete, lookups need nothing but the mapping. */
	assert_int_equal(rename(MOCK_PINS, MOCK_PINS "-moved"), 0);
	assert_int_equal(mock_test_host(reader, 4), BLOOMWALL_BLOCKED);
	bloomwall_close(reader);
	mock_destroy(&mock);
}

/* Leaving user 0 clears the effective capabilities, and coming back restores them. */
static int test_without_root(struct bloomwall *reader, const char *address)
{
	int verdict;

	assert_int_equal(seteuid(65534), 0);
	verdict = bloomwall_test_address(reader, address, NULL);
	assert_int_equal(seteuid(0), 0);
	return verdict;
}

static void a_daemon_that_gave_up_root_sees_bans_until_the_lists_change(void **state)
{
	struct bloomwall *reader;

	(void)state;
	scenario_run("echo 11.0.0.1 >one && bloomwall load one");
	assert_int_equal(bloomwall_open_pins(&reader, NULL), 0);
	for (int round = 0; round < 2; round++) {
		assert_int_equal(test_without_root(reader, "11.0.0.2"), BLOOMWALL_CLEAR);
		scenario_run("bloomwall add 11.0.0.2 2a00::/48");
		assert_int_equal(test_without_root(reader, "11.0.0.2"), BLOOMWALL_BLOCKED);
		assert_int_equal(test_without_root(reader, "2a00::1"), BLOOMWALL_BLOCKED);
		scenario_run("bloomwall del 11.0.0.2 2a00::/48");
		assert_int_equal(test_without_root(reader, "11.0.0.1"), BLOOMWALL_BLOCKED);
	}
	scenario_run("echo 11.0.0.2 >one && bloomwall load one");
	assert_int_equal(test_without_root(reader, "11.0.0.2"), -EACCES);
	/* "Nothing is loaded" would make a daemon let everyone in. */
	scenario_run("bloomwall unload && bloomwall load one");
	assert_int_equal(test_without_root(reader, "11.0.0.2"), -EACCES);
	assert_int_equal(bloomwall_test_address(reader, "11.0.0.2", NULL), BLOOMWALL_BLOCKED);
	bloomwall_close(reader);
	scenario_unload();
}

static void *end_swap_soon(void *mock)
{
	usleep(50000);
	__atomic_add_fetch(&((struct mock *)mock)->state->sequence, 1, __ATOMIC_SEQ_CST);
	return NULL;
}

static void without_root_a_swap_is_waited_for_and_never_guessed_at(void **state)
{
	struct bloomwall *reader;
	struct mock mock;
	pthread_t loader;

	(void)state;
	mock_create(&mock, MOCK_PINS "-awaited");
	mock_publish_host(&mock, 1, false);
	assert_int_equal(bloomwall_open_pins(&reader, MOCK_PINS "-awaited"), 0);
	mock.state->sequence++;
	assert_int_equal(pthread_create(&loader, NULL, end_swap_soon, &mock), 0);
	assert_int_equal(test_without_root(reader, "203.0.113.1"), BLOOMWALL_BLOCKED);
	assert_int_equal(pthread_join(loader, NULL), 0);
	mock_publish_host(&mock, 2, true);
	assert_int_equal(test_without_root(reader, "203.0.113.2"), -EACCES);
	bloomwall_close(reader);
	mock_destroy(&mock);
}

static void a_file_may_change_once_it_is_open(void **state)
{
	struct bloomwall *reader;

	(void)state;
	scenario_run("echo 203.0.113.7 >one && bloomwall build one -o /run/filter");
	assert_int_equal(bloomwall_open_file(&reader, "/run/filter"), 0);
	assert_int_equal(truncate("/run/filter", 0), 0);
	assert_int_equal(mock_test_host(reader, 7), BLOOMWALL_BLOCKED);
	assert_int_equal(mock_test_host(reader, 8), BLOOMWALL_CLEAR);
	assert_int_equal(bloomwall_poll_fd(reader), -EOPNOTSUPP);
	bloomwall_close(reader);
}

static void each_kind_of_bad_file_has_its_own_error(void **state)
{
	static const struct {
		const char *harm;
		int err;
	} cases[] = {
		{ "rm bad", ENOENT },
		{ ": >bad", EMEDIUMTYPE },
		{ "cp one bad", EMEDIUMTYPE },
		{ "printf x | dd of=bad conv=notrunc bs=1 seek=8", EPROTONOSUPPORT },
		{ "truncate -s 100 bad", EMSGSIZE },
		{ "truncate -s -1 bad", EMSGSIZE },
		{ "echo >>bad", EMSGSIZE },
		{ "printf xy | dd of=bad conv=notrunc bs=1 seek=4100", EBADMSG },
	};
	struct bloomwall *reader = NULL;

	(void)state;
	scenario_run("echo 203.0.113.7 >one && bloomwall build one -o good");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scenario_run("cp good bad && %s && ln -sf $PWD/bad /run/bad", cases[i].harm);
		assert_int_equal(bloomwall_open_file(&reader, "/run/bad"), -cases[i].err);
		assert_null(reader);
	}
}

#define on_scenario(test) cmocka_unit_test_setup_teardown(test, open_scenario, close_scenario)

int main(void)
{
	const struct CMUnitTest tests[] = {
		on_scenario(batches_and_single_lookups_give_the_right_answers),
		on_scenario(a_batch_may_be_longer_than_the_device_takes),
		on_scenario(threads_that_share_a_handle_stay_right_across_reloads),
		on_scenario(bans_count_at_once_and_end_on_time),
		on_scenario(with_nothing_loaded_the_answer_is_an_error_until_the_next_load),
		on_scenario(a_mapped_address_means_ipv4),
		on_scenario(an_address_may_be_a_string),
		on_scenario(what_is_no_key_is_refused),
		on_scenario(an_answer_leads_to_the_name_of_its_list),
		on_scenario(a_count_only_list_answers_clear_with_a_flag),
		cmocka_unit_test(a_loader_killed_after_its_swap_leaves_no_reader_stale),
		cmocka_unit_test(a_daemon_that_gave_up_root_sees_bans_until_the_lists_change),
		cmocka_unit_test(without_root_a_swap_is_waited_for_and_never_guessed_at),
		cmocka_unit_test(a_file_may_change_once_it_is_open),
		cmocka_unit_test(each_kind_of_bad_file_has_its_own_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
