// XLA's .xplane.pb: an XSpace message. A plane's names come after its events, so one plane is held at a time.
#include <fmt/format.h>

#include <protozero/pbf_reader.hpp>

#include "core/base/text.hpp"
#include "core/io/import/importers.hpp"
#include "core/io/import/json_cursor.hpp"
#include "core/io/import/xla_profile.hpp"

namespace pinscope::import {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr std::uint32_t number_field(std::uint32_t tag) {
    return protozero::tag_and_type(tag, pbf_wire_type::varint);
}
constexpr std::uint32_t bytes_field(std::uint32_t tag) {
    return protozero::tag_and_type(tag, pbf_wire_type::length_delimited);
}

// The fields of xplane.proto that are read.
constexpr auto space_plane = bytes_field(1), space_error = bytes_field(2), space_warning = bytes_field(3),
               space_host = bytes_field(4);
constexpr auto plane_id = number_field(1), plane_name = bytes_field(2), plane_line = bytes_field(3),
               plane_event_name = bytes_field(4), plane_stat_name = bytes_field(5),
               plane_stat = bytes_field(6);
constexpr auto line_id = number_field(1), line_name = bytes_field(2), line_start_ns = number_field(3),
               line_event = bytes_field(4);
constexpr auto event_name_id = number_field(1), event_offset_ps = number_field(2),
               event_duration_ps = number_field(3), event_stat = bytes_field(4);
constexpr auto stat_name_id = number_field(1), stat_unsigned = number_field(3), stat_signed = number_field(4),
               stat_text = bytes_field(5), stat_text_id = number_field(7);
constexpr auto entry_key = number_field(1), entry_value = bytes_field(2), metadata_name = bytes_field(2);

/// Protobuf's own limit for a message.
constexpr Bytes largest_plane = 2_GiB;

struct ProtoField {
    std::uint32_t key = 0;
    std::uint64_t number = 0;
    std::string_view bytes{};
};

void each_field(std::string_view message, const auto& take) {
    for (pbf_reader reader(message.data(), message.size()); reader.next();) {
        const std::uint32_t key = reader.tag_and_type();
        if (reader.wire_type() == pbf_wire_type::varint) {
            take(ProtoField{.key = key, .number = reader.get_uint64()});
        } else if (reader.wire_type() == pbf_wire_type::length_delimited) {
            const auto view = reader.get_view();
            take(ProtoField{.key = key, .bytes = {view.data(), view.size()}});
        } else {
            reader.skip();
        }
    }
}

/// As protobuf has it, the last one counts, and an absent one is zero or empty.
ProtoField field_in(std::string_view message, std::uint32_t key) {
    ProtoField found;
    each_field(message, [&](const ProtoField& field) { found = field.key == key ? field : found; });
    return found;
}

/// Takes it off the front. None if the data ends first.
std::optional<std::uint64_t> take_varint(std::string_view& data) {
    const char* at = data.data();
    try {
        const std::uint64_t value = protozero::decode_varint(&at, data.data() + data.size());
        data.remove_prefix(static_cast<std::size_t>(at - data.data()));
        return value;
    } catch (const protozero::end_of_buffer_exception&) {
        return std::nullopt;
    }
}

/// The tables of one plane, by which its events and their values are named.
class PlaneNames {
public:
    struct Stat {
        std::string_view name{};
        XlaStat kind = XlaStat::other;
        std::string_view text{};
        std::optional<std::uint64_t> number{};
    };

    explicit PlaneNames(std::string_view plane) {
        each_field(plane, [&](const ProtoField& field) {
            if (field.key != plane_event_name && field.key != plane_stat_name) return;
            const std::uint64_t id = field_in(field.bytes, entry_key).number;
            const auto name = field_in(field_in(field.bytes, entry_value).bytes, metadata_name).bytes;
            if (field.key == plane_event_name) events_[id] = name;
            if (field.key == plane_stat_name) stats_[id] = {name, xla_stat_named(name)};
        });
    }

    [[nodiscard]] std::string_view event(std::uint64_t id) const {
        const auto found = events_.find(id);
        return found != events_.end() ? found->second : "";
    }

    [[nodiscard]] Stat stat(std::string_view message) const {
        Stat read;
        std::uint64_t name_id = 0;
        each_field(message, [&](const ProtoField& field) {
            if (field.key == stat_name_id) name_id = field.number;
            if (field.key == stat_unsigned || field.key == stat_signed) read.number = field.number;
            if (field.key == stat_text) read.text = field.bytes;
            // A text that repeats is kept once, as if it were a stat's name.
            if (field.key == stat_text_id) read.text = stat_name(field.number).first;
        });
        std::tie(read.name, read.kind) = stat_name(name_id);
        return read;
    }

private:
    using StatName = std::pair<std::string_view, XlaStat>;

    [[nodiscard]] StatName stat_name(std::uint64_t id) const {
        const auto found = stats_.find(id);
        return found != stats_.end() ? found->second : StatName();
    }

    std::unordered_map<std::uint64_t, std::string_view> events_;
    std::unordered_map<std::uint64_t, StatName> stats_;
};

class XplaneReader {
public:
    XplaneReader(ByteSource& source, Assembler& assembler)
        : source_(&source), trace_(&assembler.trace), profile_(assembler) {}

    format::RunDigest read() {
        bool is_whole = true;
        try {
            while (is_whole && fill(1)) is_whole = read_field();
        } catch (const protozero::exception&) {
            fail();
        }
        if (!is_whole && events_ == 0)
            throw InputError(
                "it is cut off before the names of its first events, without which they cannot be read");
        using enum XlaProfile::Extent;
        return profile_.finish(is_whole && !source_->was_cut() ? whole : cut, start_);
    }

private:
    [[noreturn]] void fail() const {
        throw InputError(fmt::format("its protobuf is damaged in the part that starts at byte {}", done_));
    }

    [[nodiscard]] std::string_view unread() const { return std::string_view(buffer_).substr(used_); }

    /// False if the file ends before so many bytes are unread.
    bool fill(std::size_t size) {
        if (unread().size() >= size) return true;
        buffer_.erase(0, std::exchange(used_, 0));
        for (std::string part; buffer_.size() < size && !(part = source_->next()).empty();) {
            // Doubling would hold a large plane twice. A damaged size is not believed at once.
            if (buffer_.size() > size / 16) buffer_.reserve(size + part.size());
            buffer_ += part;
        }
        return buffer_.size() >= size;
    }

    /// False if it is cut off.
    bool read_field() {
        fill(2 * std::size_t{protozero::max_varint_length});
        std::string_view rest = unread();
        const auto key = take_varint(rest);
        const auto size = take_varint(rest);
        if (!key || !size) return false;
        if (*key != bytes_field(static_cast<std::uint32_t>(*key >> 3U)) || *size > largest_plane.count)
            fail();
        const std::size_t header = unread().size() - rest.size();
        if (!fill(header + *size)) return false;

        const std::string_view value = unread().substr(header, *size);
        if (*key == space_plane) read_plane(value);
        if (*key == space_host) profile_.process().host = value;
        if (*key == space_error || *key == space_warning) add_message(value, *key == space_error);
        used_ += header + *size;
        done_ += header + *size;
        return true;
    }

    /// Losses read "... 12 events dropped because ...; 34 events dropped because ...".
    void add_message(std::string_view text, bool is_error) {
        constexpr std::string_view dropped = " events dropped because";
        for (auto at = text.find(dropped); at != std::string_view::npos; at = text.find(dropped, at + 1)) {
            const auto before = text.substr(0, at);
            trace_->lost_records += whole_number(before.substr(before.rfind(' ') + 1)).value_or(0);
        }
        const bool is_loss = is_error || contains(text, "dropped");
        trace_->add_note(
            {is_loss ? "profiler-loss" : "profiler-warning",
             fmt::format("{}XLA's profiler says: {}", is_loss ? "Incomplete: " : "", text.substr(0, 400)),
             is_loss ? trace::NoteKind::work_missing : trace::NoteKind::remark});
    }

    void read_plane(std::string_view message) {
        const auto plane = profile_.plane(field_in(message, plane_name).bytes);
        const PlaneNames names(message);
        each_field(message, [&](const ProtoField& field) {
            if (field.key == plane_line) read_line(plane, field.bytes, names);
            if (field.key != plane_stat) return;
            const auto stat = names.stat(field.bytes);
            if (stat.name == "gpu_device_name") profile_.name_gpu(plane, stat.text);
            if (stat.name == "process_id")
                profile_.process().pid = static_cast<std::uint32_t>(stat.number.value_or(0));
            if (stat.name == "profile_start_time") start_ = Nanos(stat.number.value_or(0));
        });
    }

    void read_line(XlaProfile::Plane plane, std::string_view message, const PlaneNames& names) {
        const auto line =
            XlaProfile::line(plane, field_in(message, line_id).number, field_in(message, line_name).bytes);
        if (line.plane.kind == XlaProfile::Plane::Kind::other) return;
        // Beyond this, the assembler counts the events as lost, and the sums cannot overflow.
        constexpr std::int64_t farthest = std::int64_t{1} << 62U;
        const Nanos start(std::clamp(static_cast<std::int64_t>(field_in(message, line_start_ns).number),
                                     -farthest, farthest));
        each_field(message, [&](const ProtoField& field) {
            if (field.key != line_event) return;
            profile_.add(line, event_in(field.bytes, start, names));
            if (++events_ % 65'536 == 0) source_->report_progress();
        });
    }

    static XlaEvent event_in(std::string_view message, Nanos line_start, const PlaneNames& names) {
        using Picoseconds = std::chrono::duration<std::int64_t, std::pico>;
        const auto time_in = [](const ProtoField& field) {
            return std::chrono::duration_cast<Nanos>(Picoseconds(static_cast<std::int64_t>(field.number)));
        };
        XlaEvent event;
        std::uint64_t name_id = 0;
        Nanos offset{};
        Nanos duration{};
        each_field(message, [&](const ProtoField& field) {
            if (field.key == event_name_id) name_id = field.number;
            if (field.key == event_offset_ps) offset = time_in(field);
            if (field.key == event_duration_ps) duration = time_in(field);
            if (field.key != event_stat) return;
            const auto stat = names.stat(field.bytes);
            event.set(stat.kind, stat.text, stat.number);
        });
        event.name = names.event(name_id);
        event.span = {line_start + offset, line_start + offset + duration};
        return event;
    }

    ByteSource* source_;
    trace::Trace* trace_;
    XlaProfile profile_;
    std::string buffer_;
    std::size_t used_ = 0;    ///< Of the buffer.
    std::uint64_t done_ = 0;  ///< Of the file.
    std::uint64_t events_ = 0;
    Nanos start_{};
};

}  // namespace

// Protobuf has no mark of its own. An XSpace starts with a plane, and that with its id, if any, and its name.
bool is_xplane(Input& input) {
    std::string_view start = input.start();
    try {
        if (take_varint(start) != space_plane || !take_varint(start)) return false;
        auto key = take_varint(start);
        if (key == plane_id && take_varint(start)) key = take_varint(start);
        const auto size = take_varint(start);
        if (key != plane_name || !size) return false;
        const auto name = start.substr(0, *size);
        return !name.empty() &&
               std::ranges::all_of(name, [](char letter) { return letter >= ' ' && letter <= '~'; });
    } catch (const protozero::exception&) {
        return false;
    }
}

format::RunDigest read_xplane(Input& input, Assembler& assembler) {
    return XplaneReader(input.source(), assembler).read();
}

}  // namespace pinscope::import
