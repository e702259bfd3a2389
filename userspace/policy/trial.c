// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/trial.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "generations/confirmed.h"
#include "links/attach.h"
#include "links/sync.h"
#include "links/wanted.h"
#include "policy/in_force.h"

#define PRIOR_PIN BW_PIN_PREFIX "prior"
#define EXPIRED "(a trial was not confirmed)"
#define POLL_NANOSECONDS 50000000

uint64_t trial_time_left(const struct instance *instance)
{
	const uint64_t until = BW_ACQUIRE(instance->state->trial_until), now = bw_now();

	if (!until)
		return 0;
	return until > now ? until - now : 1;
}

bool trial_is_overdue(const struct instance *instance)
{
	return trial_time_left(instance) == 1;
}

/* In a session of its own and with none of our files, so that it outlives the terminal. */
static int start_timer(struct error *error)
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
	return errno ? error_fail(error, "cannot start the timer for --try: %m") : 0;
}

static int pin_prior(const struct instance *instance, struct error *error)
{
	AUTO_FREE char *pin = instance_pin(PRIOR_PIN);
	AUTO_MAPPED struct mapped lists = { 0 };

	if (slot_open(instance, BW_SLOT_LISTS, &lists, error))
		return -1;
	trial_end(instance);
	if (lists.base && bpf_obj_pin(lists.fd, pin))
		return error_fail(error, "cannot pin the lists in force as %s: %m", pin);
	return 0;
}

static int note_link(struct bw_state *state, uint32_t link, struct error *error)
{
	if (state->trial_links[0] && state->trial_netns != instance_own_netns())
		return error_fail(
			error,
			"another network namespace has interfaces on trial; confirm those first");
	state->trial_netns = instance_own_netns();
	for (size_t i = 0; i < BW_TRIAL_LINKS; i++) {
		if (!state->trial_links[i]) {
			state->trial_links[i] = link;
			return 0;
		}
	}
	return error_fail(error, "%d interfaces are on trial already; confirm those first",
			  BW_TRIAL_LINKS);
}

int trial_begin(const struct instance *instance, uint64_t nanoseconds, uint32_t link,
		struct error *error)
{
	if (!trial_time_left(instance) && pin_prior(instance, error))
		return -1;
	if ((link && note_link(instance->state, link, error)) || start_timer(error))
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
		trial_end(instance);
}

void trial_end(const struct instance *instance)
{
	__atomic_store_n(&instance->state->trial_until, 0, __ATOMIC_SEQ_CST);
	memset(instance->state->trial_links, 0, sizeof(instance->state->trial_links));
	unlinkat(instance->directory, PRIOR_PIN, 0);
}

int trial_keep(const struct instance *instance, struct error *error)
{
	AUTO_IN_FORCE struct in_force policy = { 0 };

	if (in_force_open(&policy, instance, error))
		return -1;
	if (policy.view.base && !policy.is_lost)
		confirmed_set(&policy.generation, error);
	trial_end(instance);
	return 0;
}

/* There is none if nothing was loaded before the trial. */
static int open_prior(struct mapped *prior, struct error *error)
{
	AUTO_FREE char *pin = instance_pin(PRIOR_PIN);
	const int fd = bpf_obj_get(pin);

	if (fd < 0)
		return errno == ENOENT ? 0 : error_fail(error, "cannot open %s: %m", pin);
	return mapped_from_fd(prior, fd, error);
}

static bool was_attached_on_trial(const struct bw_state *state, const struct link *link)
{
	for (size_t i = 0; i < BW_TRIAL_LINKS; i++)
		if (state->trial_links[i] == link->index)
			return state->trial_netns == instance_own_netns();
	return false;
}

static bool is_configured(const struct config *config, const struct vec *links,
			  const struct link *link)
{
	const struct link_wishes wishes = config_link_wishes(config);

	return link_is_configured(&wishes, links, link);
}

/* Those that `attach --try` named, and those that only the configuration on trial names. */
static int detach_trial_links(const struct instance *instance, const struct config *tried,
			      const struct config *confirmed, struct error *error)
{
	AUTO_VEC struct vec links = { 0 }, on_trial = { 0 }, notes = { 0 };
	const struct link *link;

	if (links_read(instance, &links, error))
		return -1;
	wanted_links_read(&notes);
	vec_for_each(link, &links) {
		if (was_attached_on_trial(instance->state, link))
			wanted_links_note(link, false);
		else if (link->owner != OWNER_US || wanted_links_find(&notes, link) ||
			 !is_configured(tried, &links, link) ||
			 is_configured(confirmed, &links, link))
			continue;
		*vec_push(&on_trial, struct link) = *link;
	}
	return links_detach(instance, &on_trial, error);
}

int trial_undo(const struct instance *instance, const char *why, struct error *error)
{
	AUTO_GENERATION struct generation confirmed = { 0 };
	AUTO_IN_FORCE struct in_force tried = { 0 };
	AUTO_MAPPED struct mapped prior = { 0 };
	struct bw_header *header;
	int detached;

	if (in_force_open(&tried, instance, error) || open_prior(&prior, error))
		return -1;
	header = (struct bw_header *)prior.base;
	generation_read(&confirmed, header ? header->generation : confirmed_number());
	detached = detach_trial_links(instance, &tried.generation.config, &confirmed.config, error);
	if (header && confirmed.number && confirmed.number < tried.generation.number) {
		confirmed.number = tried.generation.number + 1;
		generation_write(&confirmed, why, error);
		header->generation = confirmed.number;
	}
	if (slot_publish(instance, BW_SLOT_LISTS, &prior, error))
		return -1;
	if (confirmed.number)
		confirmed_set(&confirmed, error);
	trial_end(instance);
	if (links_sync(instance, NULL, error))
		return -1;
	return detached;
}

int trial_open_settled(struct instance *instance, enum instance_access access, struct error *error)
{
	if (instance_open(instance, access, error))
		return -1;
	if (!trial_is_overdue(instance))
		return 0;
	error_warn(error, "--try was not confirmed in time, so its change is undone");
	return trial_undo(instance, EXPIRED, error);
}

int trial_wait(struct error *error)
{
	const struct timespec poll = { .tv_nsec = POLL_NANOSECONDS };
	AUTO_INSTANCE struct instance instance = { 0 };
	bool terminated = false;
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	for (;;) {
		const int result = instance_try_open(&instance, INSTANCE_WRITE, error);

		if (result || !trial_time_left(&instance))
			return result < 0 ? -1 : 0;
		if (terminated || trial_is_overdue(&instance))
			return trial_undo(&instance, EXPIRED, error);
		instance_unlock(&instance);
		while (!terminated && trial_time_left(&instance) > 1)
			terminated = sigtimedwait(&ending, NULL, &poll) == SIGTERM;
		instance_close(&instance);
	}
}
