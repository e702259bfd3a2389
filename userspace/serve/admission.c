// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "serve/admission.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "lists/logged_key.h"
#include "lists/scan.h"
#include "report/terminal.h"

/* Used where the source port is unknown. Rules name the source ports of servers, not this one. */
#define EPHEMERAL_PORT 49152

/* Following a reload opens a few files, and connections may have taken all other descriptors. */
static int spare_fds[6];

static void take_spare_fds(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(spare_fds); i++)
		spare_fds[i] = open("/", O_PATH | O_CLOEXEC);
}

static void release_spare_fds(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(spare_fds); i++)
		close_indirect(&spare_fds[i]);
}

static int drop_root(void)
{
	const struct passwd *nobody;

	if (geteuid())
		return 0;
	nobody = getpwnam("nobody");
	if (!nobody)
		return error_fail(&terminal, "cannot give up root: there is no user \"nobody\"");
	if (setgroups(0, NULL) || setgid(nobody->pw_gid) || setuid(nobody->pw_uid))
		return error_fail(&terminal, "cannot give up root: %m");
	return 0;
}

int admission_open_filter(struct bloomwall **filter)
{
	const char *pins = getenv("BLOOMWALL_PIN_DIR");

	take_spare_fds();
	if (pins && !*pins)
		pins = NULL;
	if (!pins) {
		errno = -bloomwall_open_device(filter);
		if (!errno)
			return drop_root();
		if (errno != ENOENT && errno != ENODEV && errno != ENXIO)
			return error_fail(&terminal, "cannot open " BLOOMWALL_DEVICE
						     ": %m; join the group bloomwall");
	}
	errno = -bloomwall_open_pins(filter, pins);
	if (errno)
		return error_fail(&terminal,
				  "cannot open the pinned filter: %m; "
				  "run this as root, or load the module with `modprobe bloomwall`");
	return 0;
}

static void log_change(int error)
{
	static int logged;

	if (error == logged)
		return;
	logged = error;
	if (!error)
		say("the filter answers again");
	else if (error == ENODATA)
		say("nothing is loaded, so every client is let in");
	else
		say("cannot ask the filter: %s", strerror(error));
}

bool client_parse(const char *text, struct bw_flow *client)
{
	const size_t length = strcspn(text, "%");
	uint16_t port;

	if (strcspn(text, "/-") < length || logged_key_parse(text, length, client, &port))
		return false;
	bw_flow_unmap(client);
	return true;
}

bool port_parse(const char *text, uint16_t *port)
{
	struct slice rest = { text, text + strlen(text) };
	uint32_t number = 0;

	scan_number(&rest, UINT16_MAX, &number);
	*port = number;
	return slice_empty(rest);
}

static int ask(struct bloomwall *filter, const struct bloomwall_key *key)
{
	int result = bloomwall_test(filter, key, NULL);

	if (result != -EMFILE)
		return result;
	release_spare_fds();
	result = bloomwall_test(filter, key, NULL);
	take_spare_fds();
	return result;
}

enum admission admission_of(struct bloomwall *filter, struct bw_flow client)
{
	struct bloomwall_key key;
	int result;

	if (client.dst_port) {
		client.protocol = BW_TCP;
		client.src_port = client.src_port ?: EPHEMERAL_PORT;
	} else {
		client = (struct bw_flow){ .src = client.src, .family = client.family };
	}
	key = key_from_flow(&client);
	result = ask(filter, &key);
	log_change(result < 0 ? -result : 0);
	if (result > 0)
		return ADMISSION_REFUSED;
	return !result || result == -ENODATA ? ADMISSION_GRANTED : ADMISSION_UNKNOWN;
}
