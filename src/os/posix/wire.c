#include "os/posix/wire.h"

#include "os/posix/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Followed by NUL-ended texts: the folder, the arguments, the environment, and two for each
 * pattern. An empty text stands for a NULL folder or pattern argument. */
typedef struct {
    Order order;
    size_t argument_count, variable_count, text_size;
} Header;

typedef union {
    char bytes[CMSG_SPACE(sizeof(int[MOST_DESCRIPTORS]))];
    struct cmsghdr alignment;
} StreamParcel;

static size_t descriptors_size(const Order *order)
{
    return sizeof(int) * (size_t)order_descriptor_count(order);
}

static bool send_rest(int socket, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

static bool receive_rest(int socket, char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t received = recv(socket, bytes, size, 0);
        if (received < 0 && errno == EINTR)
            continue;
        if (received <= 0)
            return false;
        bytes += received;
        size -= (size_t)received;
    }
    return true;
}

/* With no `texts` it only measures. */
static void put_text(Header *header, char *texts, const char *text)
{
    const char *written = text != NULL ? text : "";
    size_t size = strlen(written) + 1;
    if (texts != NULL)
        memcpy(texts + header->text_size, written, size);
    header->text_size += size;
}

static size_t put_list(Header *header, char *texts, const char *const *list)
{
    size_t count = 0;
    for (; list != NULL && list[count] != NULL; count++)
        put_text(header, texts, list[count]);
    return count;
}

static void put_command(Header *header, char *texts)
{
    const OsCommand *command = &header->order.command;
    header->text_size = 0;
    put_text(header, texts, command->cwd);
    header->argument_count = put_list(header, texts, command->argv);
    header->variable_count = put_list(header, texts, command->env);
    for (size_t i = 0; i < command->spared_count; i++) {
        put_text(header, texts, command->spared[i].program);
        put_text(header, texts, command->spared[i].argument);
    }
}

bool order_send(int socket, const Order *order)
{
    Header header = {.order = *order};
    put_command(&header, NULL);
    size_t size = sizeof header + header.text_size;
    char *bytes = malloc(size);
    if (bytes == NULL)
        return false;
    put_command(&header, bytes + sizeof header);
    memcpy(bytes, &header, sizeof header);

    StreamParcel parcel = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size}, .msg_iovlen = 1};
    if (order->kind == ORDER_START) {
        message.msg_control = parcel.bytes;
        message.msg_controllen = CMSG_SPACE(descriptors_size(order));
        parcel.alignment.cmsg_level = SOL_SOCKET;
        parcel.alignment.cmsg_type = SCM_RIGHTS;
        parcel.alignment.cmsg_len = CMSG_LEN(descriptors_size(order));
        memcpy(CMSG_DATA(&parcel.alignment), order->descriptors, descriptors_size(order));
    }
    ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
    bool whole = sent >= 0 && send_rest(socket, bytes + sent, size - (size_t)sent);
    free(bytes);
    return whole;
}

static const char *take_text(const char **texts)
{
    const char *text = *texts;
    *texts += strlen(text) + 1;
    return text;
}

static const char *take_optional_text(const char **texts)
{
    const char *text = take_text(texts);
    return text[0] != '\0' ? text : NULL;
}

static const char **take_list(const char **texts, const char **list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        list[i] = take_text(texts);
    list[count] = NULL;
    return list;
}

static bool receive_command(int socket, const Header *header, Order *order)
{
    OsCommand *command = &order->command;
    size_t word_count = header->argument_count + 1 + header->variable_count + 1;
    size_t tables_size =
        command->spared_count * sizeof(OsProcessPattern) + word_count * sizeof(char *);
    char *storage = malloc(tables_size + header->text_size);
    if (storage == NULL || !receive_rest(socket, storage + tables_size, header->text_size)) {
        free(storage);
        return false;
    }
    order->storage = storage;
    OsProcessPattern *patterns = order->storage;
    const char **words = (const char **)(patterns + command->spared_count);
    const char *texts = storage + tables_size;

    command->cwd = take_optional_text(&texts);
    command->argv = take_list(&texts, words, header->argument_count);
    command->env = take_list(&texts, words + header->argument_count + 1, header->variable_count);
    for (size_t i = 0; i < command->spared_count; i++) {
        patterns[i].program = take_text(&texts);
        patterns[i].argument = take_optional_text(&texts);
    }
    command->spared = patterns;
    return true;
}

bool order_receive(int socket, Order *order)
{
    Header header;
    StreamParcel parcel = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){&header, sizeof header},
        .msg_iovlen = 1,
        .msg_control = parcel.bytes,
        .msg_controllen = sizeof parcel.bytes,
    };
    ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket, &message, RECEIVE_PRIVATELY));
    if (received <= 0 ||
        !receive_rest(socket, (char *)&header + received, sizeof header - (size_t)received))
        return false;
    *order = header.order;
    if (order->kind == ORDER_START) {
        if (parcel.alignment.cmsg_len != CMSG_LEN(descriptors_size(order)))
            return false;
        memcpy(order->descriptors, CMSG_DATA(&parcel.alignment), descriptors_size(order));
        system_keep_private(order->descriptors, order_descriptor_count(order));
    }
    return receive_command(socket, &header, order);
}

bool reply_send(int socket, const Reply *reply)
{
    return send_rest(socket, (const char *)reply, sizeof *reply);
}

bool reply_receive(int socket, Reply *reply)
{
    return receive_rest(socket, (char *)reply, sizeof *reply);
}
