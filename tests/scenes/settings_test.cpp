#include "scenes/settings/values.h"
#include "tests/support/temp_folder.h"

namespace octavo::test {
namespace {

// A value for each form that is no setting's default.
Json example_of(const Setting& setting) {
  const std::map<std::string, std::string> by_form = {{"", "true"},
                                                      {"N", "3"},
                                                      {"X,Y,Z", "1,2,3"},
                                                      {"WxH", "30X20"},
                                                      {"SIZE", "200M"},
                                                      {"COLOR", "#4080ff"},
                                                      {"x,y,z,...", "skip,x,y,z"},
                                                      {"X0,Y0,Z0,X1,Y1,Z1", "0,0,0,1,2,3"},
                                                      {"sky|transparent|COLOR", "1,128,254"}};
  const std::string& form = setting.field.form;
  if (by_form.contains(form)) return by_form.at(form);
  if (setting.name == "attributes") return "none";
  const size_t last = form.find_last_of("|,");
  return last == std::string::npos ? "7.5" : form.substr(last + 1);
}

TEST(Settings, EachHasAMemberOfItsOwnAndReadsWhatItWrites) {
  for (const Setting& setting : all_settings()) {
    Scene scene;
    setting.field.set(scene, example_of(setting));
    for (const Setting& other : all_settings())
      EXPECT_EQ(other.field.get(scene) != other.field.get({}), &other == &setting)
          << setting.name << " " << other.name;
    Scene again;
    setting.field.set(again, setting.field.get(scene));
    EXPECT_EQ(setting.field.get(again), setting.field.get(scene)) << setting.name;
    EXPECT_TRUE(again.image == scene.image) << setting.name;
  }
}

TEST(Settings, EachThatChangesPixelsIsInABatchsFingerprint) {
  for (const Setting& setting : all_settings()) {
    SceneDescription description;
    description.settings.add(setting.name, example_of(setting));
    const Scene scene = description.scene();
    const Scene usual = SceneDescription().scene();
    // The batch itself takes the size from the cameras, and the map by its content.
    if (setting.name == "size" || setting.name == "environment") continue;
    EXPECT_EQ(pixel_settings(scene) != pixel_settings(usual), scene.image != usual.image)
        << setting.name;
  }
}

TEST(Settings, NoneTakesJsonOfTheWrongType) {
  for (const Setting& setting : all_settings()) {
    for (const Json& value : {setting.field.form.empty() ? Json(2) : Json(true), Json(),
                              Json::array({Json::array()})}) {
      EXPECT_THAT(error_of([&] { SettingValues().add(setting.name, value); }),
                  testing::StartsWith(setting.name + ": "));
    }
  }
}

TEST(Settings, TheManualNamesEach) {
  std::string manual;
  for (const auto& page : std::filesystem::directory_iterator(OCTAVO_SOURCES "/docs")) {
    if (page.path().extension() == ".md") manual += read_file(page.path());
  }
  for (const Setting& setting : all_settings())
    EXPECT_NE(manual.find("--" + setting.name), std::string::npos) << setting.name;
}

}  // namespace
}  // namespace octavo::test
