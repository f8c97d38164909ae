#include "scenes/importers/gltf/document.h"

#include "octree/base/error.h"
#include "octree/base/io/companion_file.h"
#include "octree/base/io/file_reader.h"
#include "octree/base/text/words.h"
#include "octree/builder/triangles/texture_store.h"
#include "scenes/importers/gltf/encodings.h"

namespace octavo {
namespace {

constexpr u32 kGlbMagic = 0x46546C67;
constexpr u32 kBinaryChunk = 0x004E4942;
constexpr u64 kMaxCount = u64{1} << 40;
constexpr u64 kCopyBytes = kMiB;

Scalar scalar_of(const Json& component_type) {
  constexpr int kFirstCode = 5120;
  const int code = component_type;
  if (code < kFirstCode || code > kFirstCode + static_cast<int>(Scalar::kF32) ||
      code == kFirstCode + static_cast<int>(Scalar::kI32))
    throw Error("{} is not a componentType", code);
  return static_cast<Scalar>(code - kFirstCode);
}

size_t width_of(const Json& accessor) {
  if (accessor.at("type") == "MAT4") return 16;
  constexpr std::array kTypes = {"SCALAR", "VEC2", "VEC3", "VEC4"};
  const auto* found =
      std::find(kTypes.begin(), kTypes.end(), accessor.at("type").get<std::string>());
  if (found == kTypes.end())
    throw Error("an accessor of geometry has the type {}",
                quoted_text(accessor.at("type").get<std::string>()));
  return static_cast<size_t>(found - kTypes.begin()) + 1;
}

// Of an EXT_meshopt_compression object.
u64 unpacked_bytes(const Json& compression) {
  constexpr u64 kMaxStride = 256;
  constexpr u64 kMostExpansion = 128;
  const u64 stride = gltf_count(compression, "byteStride");
  const u64 bytes = gltf_count(compression, "count") * stride;
  if (stride == 0 || stride > kMaxStride ||
      bytes > gltf_count(compression, "byteLength") * kMostExpansion)
    throw Error("a buffer view claims more than its meshopt data can hold");
  return bytes;
}

}  // namespace

u64 gltf_count(const Json& owner, const char* key, std::optional<u64> otherwise) {
  if (!owner.contains(key) && otherwise) return *otherwise;
  const double value = json_number(owner.contains(key) ? owner[key] : Json(), key);
  if (value < 0 || value > kMaxCount || value != std::floor(value))
    throw Error("\"{}\" cannot be {}", key, value);
  return static_cast<u64>(value);
}

const Json& gltf_list(const Json& owner, const char* key) {
  static const Json kEmpty = Json::array();
  return owner.contains(key) ? owner[key] : kEmpty;
}

void GltfDocument::Bytes::read(u64 position, std::span<u8> out) const {
  scratch ? scratch->read(start + position, out) : File::open(file).read(start + position, out);
}

GltfDocument::GltfDocument(const Path& path, Workspace& workspace)
    : path_(path), workspace_(workspace) {
  const File file = File::open(path);
  const Bytes json = find_json(file);
  const u64 json_bytes = json_parsing_bytes(file, json.start, json.size);
  workspace.plan.expect_room(json_bytes, "its JSON");
  {
    std::string text(json.size, '\0');
    file.read(json.start, writable_bytes_of(std::span(text)));
    root_ = parse_json_object(text, "it");
  }
  const Json version = root_.value("asset", Json::object()).value("version", Json(""));
  if (!version.is_string() || !version.get<std::string>().starts_with('2'))
    throw Error("it is not glTF 2");
  const u64 bytes = json_bytes - 2 * json.size + largest_piece_bytes();
  // The cap that a refusal names has to hold the textures too, which are decoded later.
  if (!workspace.plan.has_room(bytes))
    workspace.plan.expect_room(std::max(bytes, largest_image_bytes()), "decoding it");
}

u64 GltfDocument::largest_piece_bytes() const {
  // Draco's tables of corners and its copies of the attributes, with room to spare.
  constexpr u64 kDracoBytesPerCorner = 60;
  constexpr u64 kDracoBytesPerVertex = 160;
  constexpr u64 kSparseBytesPerElement = 64;
  const auto claimed = [&](const Json& index) {
    return gltf_count(item("accessors", index), "count");
  };
  u64 most = 0;
  for (const Json& mesh : gltf_list(root_, "meshes")) {
    for (const Json& primitive : gltf_list(mesh, "primitives")) {
      const Json* draco = extension(primitive, "KHR_draco_mesh_compression");
      if (draco == nullptr || !primitive.at("attributes").contains("POSITION")) continue;
      const Json& positions = primitive["attributes"]["POSITION"];
      most =
          std::max(most, gltf_count(item("bufferViews", draco->at("bufferView")), "byteLength") +
                             claimed(positions) * kDracoBytesPerVertex +
                             claimed(primitive.value("indices", positions)) * kDracoBytesPerCorner);
    }
  }
  for (const Json& view : gltf_list(root_, "bufferViews")) {
    if (const Json* packed = extension(view, "EXT_meshopt_compression"))
      most = std::max(most, gltf_count(*packed, "byteLength") + unpacked_bytes(*packed));
  }
  for (const Json& accessor : gltf_list(root_, "accessors")) {
    if (accessor.contains("sparse"))
      most = std::max(most, gltf_count(accessor["sparse"], "count") * kSparseBytesPerElement);
  }
  return most;
}

u64 GltfDocument::largest_image_bytes() {
  u64 most = 0;
  for (size_t index = 0; index < gltf_list(root_, "images").size(); ++index) {
    try {
      if (const auto map = image(index)) most = std::max(most, TextureStore::decoding_bytes(*map));
    } catch (const Error&) {
      continue;  // it may be one that no material needs
    }
  }
  return most;
}

GltfDocument::Bytes GltfDocument::find_json(const File& file) {
  FileReader reader(file);
  u64 size = file.size();
  if (size >= 4 && reader.take<u32>() == kGlbMagic) {
    const auto [version, length, json_bytes, type] = reader.take<std::array<u32, 4>>();
    if (version != 2) throw Error("it is GLB {}, not 2", version);
    reader.expect(size = json_bytes, 1, "bytes of JSON");
    FileReader rest(file, reader.position + size);
    if (rest.bytes_left() >= 8) {
      const auto [bytes, kind] = rest.take<std::array<u32, 2>>();
      rest.expect(bytes, 1, "bytes in its buffer");
      if (kind == kBinaryChunk) binary_chunk_ = Bytes{path_, nullptr, rest.position, bytes};
    }
  } else {
    reader.position = 0;
  }
  return {path_, nullptr, reader.position, size};
}

const Json& GltfDocument::item(const char* list, const Json& index) const {
  if (!index.is_number_unsigned() || !root_.contains(list) ||
      index.get<u64>() >= root_[list].size())
    throw Error("there is no item {:.40} of its {}", index.dump(), list);
  return root_[list].at(index.get<size_t>());
}

const Json* GltfDocument::extension(const Json& owner, const char* name) {
  return owner.contains("extensions") && owner["extensions"].contains(name)
             ? &owner["extensions"][name]
             : nullptr;
}

std::optional<GltfDocument::Bytes> GltfDocument::resolve(const std::string& uri) const {
  if (uri.starts_with("data:")) {
    auto scratch = std::make_shared<Scratch>(workspace_.scratch);
    decode_base64(std::string_view(uri).substr(uri.find(',') + 1), *scratch);
    return Bytes{{}, scratch, 0, scratch->size()};
  }
  auto found = find_companion(path_.parent_path(), without_escapes(uri));
  if (!found) found = find_companion(path_.parent_path(), uri);
  return found ? std::optional(Bytes{*found, nullptr, 0, File::open(*found).size()}) : std::nullopt;
}

GltfDocument::Bytes GltfDocument::range_in_buffer(const Json& view) {
  const Json& buffer = item("buffers", view.at("buffer"));
  if (!opened_.contains(&buffer)) {
    const auto found = buffer.contains("uri") ? resolve(buffer["uri"].get_ref<const std::string&>())
                                              : binary_chunk_;
    if (!found) throw Error("its buffer {} is not there", quoted_text(buffer.value("uri", "")));
    files.push_back(opened_.emplace(&buffer, *found).first->second.file);
  }
  Bytes range = opened_[&buffer];
  const u64 offset = gltf_count(view, "byteOffset", 0);
  const u64 length = gltf_count(view, "byteLength");
  if (offset + length > range.size)
    throw Error("a buffer view ends at byte {} of a buffer that has {}", offset + length,
                range.size);
  range.start += offset;
  range.size = length;
  return range;
}

GltfDocument::Bytes GltfDocument::decompressed(const Json& compression) {
  const Bytes range = range_in_buffer(compression);
  const u64 count = gltf_count(compression, "count");
  const u64 stride = gltf_count(compression, "byteStride");
  std::vector<u8> packed(range.size);
  range.read(0, packed);
  std::vector<u8> plain(unpacked_bytes(compression));
  decode_meshopt(compression, packed, count, stride, plain.data());
  auto scratch = std::make_shared<Scratch>(workspace_.scratch);
  scratch->append(plain);
  return {{}, scratch, 0, plain.size()};
}

const GltfDocument::Bytes& GltfDocument::view(const Json& index) {
  const Json& json = item("bufferViews", index);
  if (const auto found = opened_.find(&json); found != opened_.end()) return found->second;
  const Json* compression = extension(json, "EXT_meshopt_compression");
  return opened_[&json] =
             compression != nullptr ? decompressed(*compression) : range_in_buffer(json);
}

std::vector<u8> GltfDocument::read_view(const Json& view_index) {
  const Bytes& bytes = view(view_index);
  std::vector<u8> whole(bytes.size);
  bytes.read(0, whole);
  return whole;
}

// `place` has a bufferView and perhaps a byteOffset.
void GltfDocument::read_rows(const Json& place, Scalar type, size_t width, u64 first,
                             std::span<double> out) {
  if (out.empty()) return;
  const Bytes& bytes = view(place.at("bufferView"));
  const size_t size = size_of(type);
  const u64 stride = gltf_count(item("bufferViews", place["bufferView"]), "byteStride", 0);
  const u64 step = stride > 0 ? stride : size * width;
  const u64 start = gltf_count(place, "byteOffset", 0) + first * step;
  const u64 length = (out.size() / width - 1) * step + size * width;
  if (step > 256 || start + length > bytes.size)
    throw Error("an accessor claims more than its buffer view holds");
  std::vector<u8> raw(length);
  bytes.read(start, raw);
  for (size_t row = 0, at = 0; at < out.size(); ++row) {
    for (size_t part = 0; part < width; ++part)
      out[at++] = load_scalar(&raw[row * step + part * size], type);
  }
}

void GltfDocument::apply_sparse(const Json& accessor, u64 first, Values& values) {
  const Json& sparse = accessor["sparse"];
  const u64 count = gltf_count(sparse, "count");
  if (count > view(sparse.at("indices").at("bufferView")).size)
    throw Error("a sparse accessor claims more than its buffer view holds");
  std::vector<double> indices(count);
  std::vector<double> changes(count * values.width);
  read_rows(sparse["indices"], scalar_of(sparse["indices"].at("componentType")), 1, 0, indices);
  read_rows(sparse.at("values"), scalar_of(accessor.at("componentType")), values.width, 0, changes);
  for (size_t at = 0; at < count; ++at) {
    const double row = indices[at] - static_cast<double>(first);
    if (row >= 0 && row < static_cast<double>(values.count()))
      std::copy_n(&changes[at * values.width], values.width,
                  &values.numbers[static_cast<size_t>(row) * values.width]);
  }
}

u64 GltfDocument::count_of(const Json& accessor_index) const {
  // Without a view it is zeros, which cost the file nothing.
  constexpr u64 kMostWithoutView = u64{1} << 24;
  const Json& accessor = item("accessors", accessor_index);
  const u64 count = gltf_count(accessor, "count");
  if (count > (accessor.contains("bufferView")
                   ? gltf_count(item("bufferViews", accessor["bufferView"]), "byteLength")
                   : kMostWithoutView))
    throw Error("an accessor claims more than its buffer view holds");
  return count;
}

GltfDocument::Values GltfDocument::read(const Json& accessor_index, u64 first, u64 most) {
  const Json& accessor = item("accessors", accessor_index);
  const u64 count = count_of(accessor_index);
  const Scalar type = scalar_of(accessor.at("componentType"));
  if (accessor.contains("bufferView") && count > view(accessor["bufferView"]).size)
    throw Error("an accessor claims more than its buffer view holds");
  Values values{width_of(accessor), {}};
  values.numbers.resize(std::min(most, count - std::min(first, count)) * values.width);
  if (accessor.contains("bufferView"))
    read_rows(accessor, type, values.width, first, values.numbers);
  if (accessor.contains("sparse")) apply_sparse(accessor, first, values);
  normalise(accessor, values.numbers);
  return values;
}

void GltfDocument::normalise(const Json& accessor, std::span<double> numbers) {
  const Scalar type = scalar_of(accessor.at("componentType"));
  if (!accessor.value("normalized", false) || type == Scalar::kF32) return;
  const double top = std::exp2(static_cast<double>(8 * size_of(type)) -
                               (type == Scalar::kI8 || type == Scalar::kI16 ? 1 : 0)) -
                     1;
  for (double& number : numbers) number = std::max(number / top, -1.0);
}

std::optional<TextureMap> GltfDocument::image(const Json& index) {
  const Json& json = item("images", index);
  const auto [entry, is_new] = images_.try_emplace(&json);
  if (!is_new) return entry->second;
  const auto bytes = json.contains("uri") ? resolve(json["uri"].get_ref<const std::string&>())
                                          : view(json.at("bufferView"));
  if (!bytes) return std::nullopt;
  if (json.contains("uri") && !bytes->scratch) return entry->second = TextureMap{bytes->file};
  auto copy = std::make_shared<Scratch>(workspace_.scratch);
  for (std::vector<u8> piece; copy->size() < bytes->size; copy->append(piece)) {
    piece.resize(std::min(kCopyBytes, bytes->size - copy->size()));
    bytes->read(copy->size(), piece);
  }
  return entry->second =
             TextureMap{fmt::format("{} (image {})", path_.string(), index.dump()), copy};
}

}  // namespace octavo
