// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/trial.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "base/message.h"
#include "links/attach.h"
#include "links/egress.h"
#include "policy/saved_lists.h"
#include "links/wanted.h"

#define PRIOR_PIN BW_PIN_PREFIX "prior"
#define POLL_NANOSECONDS 50000000

uint64_t trial_time_left(const struct instance *instance)
{
	const uint64_t until = BW_ACQUIRE(instance->state->trial_until), now = bw_now();

	if (!until)
		return 0;
	return until > now ? until - now : 1;
}

/* In a session of its own and with none of our files, so that it outlives the terminal. */
int trial_start_timer(void)
{
	char *const arguments[] = { "bloomwall", "confirm", "--" TRIAL_TIMER_OPTION, NULL };
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	pid_t pid;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&files);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	errno = posix_spawn(&pid, "/proc/self/exe", &files, &attributes, arguments, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return errno ? fail("cannot start the timer for --try: %m") : 0;
}

static int pin_as_prior(const struct instance *instance, const struct mapped *lists)
{
	AUTO_FREE char *pin = instance_pin(PRIOR_PIN);

	trial_confirm(instance);
	if (lists->base && bpf_obj_pin(lists->fd, pin))
		return fail("cannot pin the lists in force as %s: %m", pin);
	return 0;
}

static int pin_prior(const struct instance *instance)
{
	AUTO_MAPPED struct mapped current = { 0 };

	return slot_open(instance, BW_SLOT_LISTS, &current) ?: pin_as_prior(instance, &current);
}

int trial_inherit(const struct instance *instance, const struct mapped *prior, uint64_t deadline,
		  uint64_t netns, const uint32_t links[BW_TRIAL_LINKS])
{
	if (pin_as_prior(instance, prior))
		return -1;
	memcpy(instance->state->trial_links, links, sizeof(instance->state->trial_links));
	instance->state->trial_netns = netns;
	instance->state->trial_until = deadline;
	return 0;
}

static int note_link(struct bw_state *state, uint32_t link)
{
	if (state->trial_links[0] && state->trial_netns != instance_own_netns())
		return fail(
			"another network namespace has interfaces on trial; confirm those first");
	state->trial_netns = instance_own_netns();
	for (size_t i = 0; i < BW_TRIAL_LINKS; i++) {
		if (!state->trial_links[i]) {
			state->trial_links[i] = link;
			return 0;
		}
	}
	return fail("%d interfaces are on trial already; confirm those first", BW_TRIAL_LINKS);
}

int trial_begin(const struct instance *instance, uint64_t nanoseconds, uint32_t link)
{
	if (!trial_time_left(instance) && pin_prior(instance))
		return -1;
	if ((link && note_link(instance->state, link)) || trial_start_timer())
		return -1;
	instance->state->trial_until = bw_now() + nanoseconds;
	return 0;
}

void trial_withdraw(const struct instance *instance, uint64_t deadline, uint32_t link)
{
	for (size_t i = 0; i < BW_TRIAL_LINKS; i++)
		if (instance->state->trial_links[i] == link)
			instance->state->trial_links[i] = 0;
	instance->state->trial_until = deadline;
	if (!deadline)
		trial_confirm(instance);
}

void trial_confirm(const struct instance *instance)
{
	__atomic_store_n(&instance->state->trial_until, 0, __ATOMIC_SEQ_CST);
	memset(instance->state->trial_links, 0, sizeof(instance->state->trial_links));
	unlinkat(instance->directory, PRIOR_PIN, 0);
}

int trial_open_prior(const struct instance *instance, struct mapped *prior)
{
	AUTO_FREE char *pin = instance_pin(PRIOR_PIN);
	int fd;

	*prior = (struct mapped){ 0 };
	if (!trial_time_left(instance))
		return 0;
	fd = bpf_obj_get(pin);
	if (fd < 0)
		return errno == ENOENT ? 0 : fail("cannot open %s: %m", pin);
	return mapped_from_fd(prior, fd);
}

static bool is_on_trial(const struct bw_state *state, const struct link *link)
{
	for (size_t i = 0; i < BW_TRIAL_LINKS; i++)
		if (state->trial_links[i] == link->index)
			return true;
	return false;
}

static int detach_trial_links(const struct instance *instance)
{
	AUTO_VEC struct vec links = { 0 }, on_trial = { 0 };
	const struct link *link;
	int result;

	if (instance->state->trial_netns != instance_own_netns())
		return 0;
	result = links_read(instance, &links);
	vec_for_each(link, &links) {
		if (is_on_trial(instance->state, link)) {
			*vec_push(&on_trial, struct link) = *link;
			wanted_links_note(link, false);
		}
	}
	return links_detach(instance, &on_trial) | result;
}

int trial_undo(const struct instance *instance)
{
	AUTO_MAPPED struct mapped prior = { 0 };
	const int detached = detach_trial_links(instance);

	if (trial_open_prior(instance, &prior) || slot_publish(instance, BW_SLOT_LISTS, &prior))
		return -1;
	trial_confirm(instance);
	saved_lists_prune((const struct bw_header *)prior.base, NULL);
	return links_sync_egress(instance) < 0 ? -1 : detached;
}

int trial_open_settled(struct instance *instance, enum instance_access access)
{
	if (instance_open(instance, access))
		return -1;
	if (trial_time_left(instance) != 1)
		return 0;
	say("--try was not confirmed in time, so its change is undone");
	return trial_undo(instance);
}

int trial_wait(void)
{
	const struct timespec poll = { .tv_nsec = POLL_NANOSECONDS };
	AUTO_INSTANCE struct instance instance = { 0 };
	bool terminated = false;
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	for (;;) {
		const int result = instance_try_open(&instance, INSTANCE_WRITE);

		if (result || !trial_time_left(&instance))
			return result < 0 ? -1 : 0;
		if (terminated || trial_time_left(&instance) == 1)
			return trial_undo(&instance);
		instance_unlock(&instance);
		while (!terminated && trial_time_left(&instance) > 1)
			terminated = sigtimedwait(&ending, NULL, &poll) == SIGTERM;
		instance_close(&instance);
	}
}
