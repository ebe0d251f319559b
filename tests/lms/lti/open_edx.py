"""Open edX's side of LTI 1.3, served on loopback: `python open_edx.py FOLDER SITE` prints its [lti] as JSON.

Every LTI message is made or checked by the package lti-consumer-xblock: its own Django views and models do
the launch, deep linking, tokens, keys, the class list and the grades. What is ours stands in for the rest of
Open edX: who is enrolled, the one block, the page with the frame, and the gradebook that gets each score.
"""

import json
import socketserver
import sys
from types import SimpleNamespace
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

COURSE = "course-v1:Example+Poker+2027"
BLOCK = "block-v1:Example+Poker+2027+type@lti_consumer+block@homework"
BLOCK_POINTS = 50
PEOPLE = {
    "tess": ("Tess Marlow", "instructor"),
    "tom": ("Tom Adair", "staff"),
    "ada": ("Ada Quill", "student"),
    "ben": ("Ben Okafor", "student"),
    "di": ("Di Moss", "student"),
}

urlpatterns = []
gradebook = {}


class Server(socketserver.ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


def set_up_django(folder, address):
    import django.conf

    django.conf.settings.configure(
        SECRET_KEY="for tests",
        ALLOWED_HOSTS=["localhost"],
        ROOT_URLCONF=__name__,
        USE_TZ=True,
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/edx.db"}},
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions"]
        + ["config_models", "lti_consumer"],
        MIDDLEWARE=[
            "edx_django_utils.cache.middleware.RequestCacheMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        MIGRATION_MODULES=dict.fromkeys(["auth", "contenttypes", "sessions", "lti_consumer"]),
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
        LOGGING={
            "version": 1,
            "handlers": {"stderr": {"class": "logging.StreamHandler"}},
            "root": {"handlers": ["stderr"], "level": "ERROR"},
        },
        LMS_ROOT_URL=address,
        PLATFORM_NAME="Open edX",
        USAGE_ID_PATTERN=r"(?P<usage_id>block-v1:[^/]+)",
    )
    django.setup()
    from django.core.management import call_command

    call_command("migrate", run_syncdb=True, verbosity=0)


def stand_in_for_the_rest_of_open_edx():
    """The package reaches the rest of the platform through its module `compat` alone."""
    from django.contrib.auth.models import User
    from lti_consumer.plugin import compat, views

    def give_score(user, share, maximum, comment):
        gradebook[user] = {"points": share * maximum, "comment": comment}

    block = SimpleNamespace(
        display_name="Homework",
        weight=BLOCK_POINTS,
        has_score=True,
        context_id=COURSE,
        lti_1p3_passport_id=None,
        scope_ids=SimpleNamespace(usage_id=BLOCK),
        is_past_due=lambda: False,
        max_score=lambda: BLOCK_POINTS,
        set_user_module_score=give_score,
    )
    users = {User.objects.create(username=name).id: name for name in PEOPLE}
    members = {
        number: {
            "id": number,
            "name": PEOPLE[name][0],
            "email": f"{name}@example.edu",
            "roles": [PEOPLE[name][1]],
        }
        for number, name in users.items()
    }
    User.profile = property(lambda user: None)
    compat.load_enough_xblock = compat.load_block_as_user = lambda location: block
    compat.user_has_studio_write_access = lambda user, course: True
    compat.get_user_from_external_user_id = lambda external: external.removeprefix("external-")
    compat.get_course_members = lambda course: {number: dict(member) for number, member in members.items()}
    compat.merge_course_forum_roles = lambda course, members: members
    compat.batch_get_or_create_externalids = lambda _: {
        number: SimpleNamespace(external_user_id=f"external-{name}") for number, name in users.items()
    }
    views.get_lti_pii_sharing_state_for_course = lambda course: True


def add_block(site):
    """What a teacher enters in Studio."""
    from lti_consumer.models import Lti1p3Passport, LtiConfiguration
    from opaque_keys.edx.keys import UsageKey

    return LtiConfiguration.objects.create(
        version=LtiConfiguration.LTI_1P3,
        config_store=LtiConfiguration.CONFIG_ON_DB,
        location=UsageKey.from_string(BLOCK),
        lti_1p3_passport=Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=f"{site}/lti/keys"),
        lti_1p3_oidc_url=f"{site}/lti/login",
        lti_1p3_launch_url=f"{site}/lti/launch",
        lti_advantage_deep_linking_enabled=True,
        lti_advantage_deep_linking_launch_url=f"{site}/lti/launch",
        lti_advantage_enable_nrps=True,
    )


def add_pages(configuration):
    from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
    from django.urls import include, path
    from django.utils.html import format_html
    from lti_consumer import api
    from lti_consumer.data import Lti1p3LaunchData

    def unit(request, name, action):
        """The course's page: `view` and `choose` have the tool in a frame, and `tab` goes straight to it."""
        launch = Lti1p3LaunchData(
            user_id=name,
            external_user_id=f"external-{name}",
            user_role=PEOPLE[name][1],
            name=PEOPLE[name][0],
            email=f"{name}@example.edu",
            config_id=configuration.config_id,
            resource_link_id=BLOCK,
            context_id=COURSE,
            context_title="Poker 101",
        )
        if action == "choose":
            url = api.get_lti_1p3_launch_start_url(launch, deep_link_launch=True)
        else:
            url = api.get_lti_1p3_content_url(launch)
        if action == "tab":
            return HttpResponseRedirect(url)
        return HttpResponse(
            format_html('<h1>Poker 101</h1><iframe src="{}" width="700" height="400"></iframe>', url)
        )

    urlpatterns.append(path("api/", include("lti_consumer.plugin.urls", namespace="lti_consumer")))
    urlpatterns.append(path("gradebook", lambda request: JsonResponse(gradebook)))
    urlpatterns.append(path("<name>/<action>", unit))


def main(folder, site):
    server = make_server("127.0.0.1", 0, None, Server, Quiet)
    address = f"http://localhost:{server.server_port}"  # to a browser, another site than 127.0.0.1
    set_up_django(folder, address)
    from django.core.wsgi import get_wsgi_application
    from lti_consumer import utils

    stand_in_for_the_rest_of_open_edx()
    configuration = add_block(site)
    add_pages(configuration)
    values = {
        "issuer": address,
        "client_id": configuration.lti_1p3_client_id,
        "auth_url": utils.get_lms_lti_launch_link(),
        "token_url": utils.get_lms_lti_access_token_link(configuration.passport_id),
        "keys_url": utils.get_lms_lti_keyset_link(configuration.passport_id),
    }
    server.set_app(get_wsgi_application())
    print(json.dumps(values), flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
