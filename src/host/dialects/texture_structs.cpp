// OpenGL lets a structure hold textures, and Vulkan does not. Such a structure can only be a uniform or a parameter,
// and is never assigned, so each of its textures can travel beside it:
//
//   struct Surface { sampler2D paint; float gloss; };      struct Surface { float gloss; };
//   uniform Surface wall;                                  uniform Surface wall; uniform sampler2D wall_paint;
//   vec4 shade(Surface s) { return texture(s.paint, p); }  vec4 shade(Surface s, sampler2D s_paint) { ... s_paint ... }
//   shade(wall)                                            shade(wall, wall_paint)
#include <algorithm>
#include <map>

#include "base/fail.h"
#include "host/dialects/opengl.h"
#include "host/dialects/tokens.h"

namespace weft::host {
namespace {

class TextureSplitter {
 public:
  explicit TextureSplitter(Tokens& tokens) : tokens_(tokens) {
    const std::vector<Declaration> declarations = find_declarations(tokens);
    for (const Declaration& declaration : declarations)
      if (declaration.kind == Declaration::Kind::Member && tokens[declaration.bracket - 2] == "struct")
        split_member(declaration);
    std::erase_if(structs_, [](const auto& entry) { return entry.second.textures.empty(); });
    if (structs_.empty()) return;
    for (const auto& [name, record] : structs_)
      if (!record.has_members) tokens.edit(record.bracket) += "int unused;";
    for (const Declaration& declaration : declarations)
      if (declaration.kind != Declaration::Kind::Function) declare(declaration);
    for (size_t at = 0; at < tokens.size(); ++at)
      if (const Struct* record = struct_used_at(at)) rewrite_use(at, *record);
  }

 private:
  struct Texture {
    std::string path;  // such as "_layer_paint"
    std::string type, size;
  };
  struct Struct {
    size_t bracket = 0;
    bool has_members = false, has_data = false;
    std::vector<Texture> textures;
  };
  struct Name {
    size_t declared, end;
    const Struct* record;  // null for any other type, which hides an outer name
  };

  void split_member(const Declaration& declaration) {
    constexpr size_t kMostTextures = 4096;
    Struct& record = structs_[tokens_[declaration.bracket - 1]];
    record.bracket = declaration.bracket;
    const std::string_view type = tokens_[declaration.type];
    const bool is_texture = type.find("sampler") <= 1 || type.find("image") <= 1;
    const auto inner = structs_.find(type);
    const bool is_nested = inner != structs_.end() && &inner->second != &record;
    for (const Declaration::Declarator& member : declaration.declarators) {
      const std::string path = fmt::format("_{}", tokens_[member.name]);
      if (is_texture)
        record.textures.push_back(
            {path, tokens_.slice(declaration.first, declaration.type_end), tokens_.slice(member.name + 1, member.end)});
      if (is_nested)
        for (const Texture& texture : inner->second.textures)
          record.textures.push_back({path + texture.path, texture.type, texture.size});
      if (record.textures.size() > kMostTextures)
        fail_limit("a structure is past the limit of {} textures", kMostTextures);
    }
    if (is_texture) tokens_.erase(declaration.first, declaration.declarators.back().end + 1);
    record.has_members |= !is_texture;
    record.has_data |= is_nested ? inner->second.has_data : !is_texture;
  }

  void declare(const Declaration& declaration) {
    const auto found = structs_.find(tokens_[declaration.type]);
    const Struct* record = found == structs_.end() ? nullptr : &found->second;
    const bool is_parameter = declaration.kind == Declaration::Kind::Parameter;
    size_t end = declaration.kind == Declaration::Kind::Global ? tokens_.size() : tokens_.partner(declaration.bracket);
    if (tokens_[end] == ")" && tokens_[end + 1] == "{") end = tokens_.partner(end + 1);
    for (const Declaration::Declarator& declarator : declaration.declarators) {
      names_[tokens_[declarator.name]].push_back({declarator.name, end, record});
      if (record == nullptr || declaration.kind == Declaration::Kind::Member) continue;
      for (const Texture& texture : record->textures) {
        const std::string twin = fmt::format("{} {}{}{}{}", texture.type, tokens_[declarator.name], texture.path,
                                             tokens_.slice(declarator.name + 1, declarator.value), texture.size);
        if (is_parameter) tokens_.edit(declarator.end - 1) += ", " + twin;
        if (!is_parameter) tokens_.edit(declaration.declarators.back().end) += " uniform " + twin + ";";
      }
    }
    // What is left of it needs no value.
    if (record != nullptr && !record->has_data && declaration.kind == Declaration::Kind::Global)
      tokens_.erase(declaration.first, declaration.type - (tokens_[declaration.type - 1] == "struct"));
  }

  const Struct* struct_used_at(size_t at) const {
    const auto found = names_.find(tokens_[at]);
    if (found == names_.end() || tokens_[at - 1] == ".") return nullptr;
    const auto is_in_scope = [&](const Name& name) { return name.declared <= at && at < name.end; };
    const auto name = std::find_if(found->second.rbegin(), found->second.rend(), is_in_scope);
    return name == found->second.rend() || name->declared == at ? nullptr : name->record;
  }

  void rewrite_use(size_t at, const Struct& record) {
    const size_t members = tokens_.past_subscripts(at + 1);
    size_t end = members;
    std::string path;
    for (; tokens_[end] == "." && tokens_.is_word(end + 1); end += 2) path += fmt::format("_{}", tokens_[end + 1]);
    for (const Texture& texture : record.textures) {
      if (texture.path == path) {
        tokens_.edit(at) += path;
        return tokens_.erase(members, end);
      }
    }
    // A whole structure is an argument, unless it is only a member that is named like the start of a texture's path.
    const auto is_struct = [&](const Name& name) { return name.record != nullptr; };
    const auto last = names_.find(tokens_[end == members ? at : end - 1]);
    if (last == names_.end() || std::none_of(last->second.begin(), last->second.end(), is_struct)) return;
    for (const Texture& texture : record.textures)
      if (texture.path.starts_with(path + "_"))
        tokens_.edit(end - 1) += fmt::format(", {}{}{}", tokens_[at], texture.path, tokens_.slice(at + 1, members));
  }

  Tokens& tokens_;
  std::map<std::string_view, Struct> structs_;
  std::map<std::string_view, std::vector<Name>> names_;
};

}  // namespace

std::string split_texture_structs(std::string_view text) {
  Tokens tokens(text, Tokens::Directives::AreSpace);
  const TextureSplitter splitter(tokens);
  return tokens.print();
}

}  // namespace weft::host
