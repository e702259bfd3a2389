/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libbloomwall: ask Bloomwall's filter whether a key is listed. Build with
 * `pkg-config --cflags --libs libbloomwall`.
 *
 * Functions return a negative errno on failure; -ENODATA means that nothing is loaded. A handle
 * follows reloads and bans on its own, and any number of threads may use it at once. After
 * fork(), both processes may go on using it.
 */
#ifndef BLOOMWALL_H
#define BLOOMWALL_H

#include <netinet/in.h>
#include <stddef.h>
#include <sys/socket.h>

#include "uapi/bloomwall.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct bloomwall;

/* Opens /dev/bloomwall, which takes only read access to it. Nothing need be loaded yet. */
int bloomwall_open_device(struct bloomwall **handle);

/*
 * Opens the maps pinned in @directory, or in the default one if it is NULL. Nothing need be loaded
 * yet. It takes CAP_SYS_ADMIN. A process that gives that up still sees bans, but gets -EACCES once
 * the lists change or the table of bans is replaced.
 */
int bloomwall_open_pins(struct bloomwall **handle, const char *directory);

/*
 * Reads a file that `bloomwall build` wrote. Later changes to the file are not seen. Fails with
 * -EMEDIUMTYPE (not a filter file), -EPROTONOSUPPORT (another version), -EMSGSIZE (wrong size) or
 * -EBADMSG (wrong checksum).
 */
int bloomwall_open_file(struct bloomwall **handle, const char *path);

/* Takes NULL too. No other thread may be using @handle. */
void bloomwall_close(struct bloomwall *handle);

/*
 * Each of these tests one key and returns its enum bloomwall_verdict, so that a result above 0
 * means that XDP would drop it. @answer may be NULL.
 */
int bloomwall_test(struct bloomwall *handle, const struct bloomwall_key *key,
		   struct bloomwall_answer *answer);

/*
 * An IPv4 or IPv6 address as inet_ntop() or getnameinfo() writes it; a "%zone" is ignored. Anything
 * else, such as a name, a prefix or an address with a port, is -EINVAL.
 */
int bloomwall_test_address(struct bloomwall *handle, const char *address,
			   struct bloomwall_answer *answer);

/* The address alone: its port is ignored, and so are port rules. */
int bloomwall_test_sockaddr(struct bloomwall *handle, const struct sockaddr *source,
			    socklen_t length, struct bloomwall_answer *answer);

/* A new inbound flow. Both addresses have one family, and at least @length bytes. */
int bloomwall_test_tuple(struct bloomwall *handle, int protocol, const struct sockaddr *source,
			 const struct sockaddr *destination, socklen_t length,
			 struct bloomwall_answer *answer);

int bloomwall_test_text(struct bloomwall *handle, const void *text, size_t length,
			struct bloomwall_answer *answer);

/*
 * Each of these tests any number of keys, writes as many @answers, and returns 0. After a failure,
 * @answers means nothing.
 */
int bloomwall_batch(struct bloomwall *handle, const struct bloomwall_key *keys, size_t count,
		    struct bloomwall_answer *answers);
int bloomwall_batch_ipv4(struct bloomwall *handle, const struct in_addr *addresses, size_t count,
			 struct bloomwall_answer *answers);
int bloomwall_batch_ipv6(struct bloomwall *handle, const struct in6_addr *addresses, size_t count,
			 struct bloomwall_answer *answers);
int bloomwall_batch_text(struct bloomwall *handle, const struct bloomwall_text *texts, size_t count,
			 struct bloomwall_answer *answers);

/* What is loaded. It also ends the readiness of bloomwall_poll_fd(). */
int bloomwall_get_info(struct bloomwall *handle, struct bloomwall_info *info);

/*
 * Describes the list that an answer names. A reload may number the lists differently: the name is
 * right if @list->generation is what bloomwall_get_info() gave before the test.
 */
int bloomwall_get_list(struct bloomwall *handle, unsigned int number, struct bloomwall_list *list);

/* A descriptor that polls readable after a reload. -EOPNOTSUPP unless @handle is the device. */
int bloomwall_poll_fd(const struct bloomwall *handle);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
